package io.drainer.it.check;

import static io.drainer.it.check.Reports.assertOnlyFailures;
import static io.drainer.it.check.Reports.assertVerdict;
import static io.drainer.it.check.Reports.paste;
import static io.drainer.spi.check.CheckName.BINLOG;
import static io.drainer.spi.check.CheckName.BINLOG_FILTER;
import static io.drainer.spi.check.CheckName.BINLOG_FORMAT;
import static io.drainer.spi.check.CheckName.BINLOG_RETENTION;
import static io.drainer.spi.check.CheckName.BINLOG_ROW_IMAGE;
import static io.drainer.spi.check.CheckName.BINLOG_ROW_METADATA;
import static io.drainer.spi.check.CheckName.DOWNSTREAM;
import static io.drainer.spi.check.CheckName.GTID_MODE;
import static io.drainer.spi.check.CheckName.LETTER_CASE;
import static io.drainer.spi.check.CheckName.PACKET_SIZE;
import static io.drainer.spi.check.CheckName.POSITION;
import static io.drainer.spi.check.CheckName.REPLAY;
import static io.drainer.spi.check.CheckName.REPLICA_UPDATES;
import static io.drainer.spi.check.CheckName.SAME_SERVER;
import static io.drainer.spi.check.CheckName.UPSTREAM;
import static io.drainer.spi.check.Verdict.Level.FAIL;
import static io.drainer.spi.check.Verdict.Level.PASS;
import static io.drainer.spi.check.Verdict.Level.WARN;
import static java.util.function.Predicate.not;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.drainer.app.WiredNode;
import io.drainer.checkpoint.Position;
import io.drainer.engine.check.CheckReport;
import io.drainer.engine.check.CheckSettings;
import io.drainer.engine.check.Checklist;
import io.drainer.engine.node.CheckpointEditor;
import io.drainer.engine.node.NodeParts;
import io.drainer.engine.node.Outcome;
import io.drainer.engine.node.StartFinder;
import io.drainer.engine.node.UpstreamParts;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.TcpProxy;
import io.drainer.spi.Source;
import io.drainer.spi.TableReader;
import io.drainer.spi.Upstream;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.SourceChecks;
import io.drainer.spi.check.UpstreamChecks;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The checks of servers, on two that are set up oddly. Each test leaves their settings as it found them. */
@Timeout(180)
class ServerChecksIT {
    private static MySqlServer upstream;
    private static MySqlServer downstream;

    private final String database = SharedServers.uniqueName("db");
    private Drainer drainer;

    @TempDir
    Path folder;

    @BeforeAll
    static void startServers() {
        upstream = MySqlServer.upstreamBuilder()
                .options("--log-replica-updates=OFF", "--binlog-ignore-db=unlogged")
                .start();
        downstream = MySqlServer.builder()
                .withoutBinlog()
                .options("--lower-case-table-names=1", "--disabled-storage-engines=CSV", "--skip-ngram")
                .start();
    }

    @AfterAll
    static void stopServers() {
        upstream.close();
        downstream.close();
    }

    @BeforeEach
    void createTable() {
        drainer = Drainer.of(folder, "node", upstream, downstream)
                .replicate(database)
                .startAt("latest")
                .set("ignore-checks", List.of("binlog-filter"));
        downstream.execute("DROP DATABASE IF EXISTS tidb_binlog");
        for (MySqlServer server : List.of(upstream, downstream)) {
            server.execute(
                    "CREATE DATABASE " + database,
                    "CREATE TABLE " + database + ".Docs (id INT PRIMARY KEY, body JSON)");
        }
    }

    private CheckReport check() {
        return WiredNode.check(drainer);
    }

    @Test
    void settingsAreReportedTogetherAndTheirFixesWork() {
        drainer.startFromNow().set("syncer.to.checkpoint.type", "file");
        upstream.execute(
                "SET GLOBAL binlog_format = MIXED, binlog_row_image = MINIMAL, binlog_row_value_options = PARTIAL_JSON,"
                        + " binlog_expire_logs_seconds = 7200, gtid_mode = ON_PERMISSIVE");
        downstream.execute("SET GLOBAL max_allowed_packet = 1048576, super_read_only = ON");

        CheckReport report = check();
        CheckReport byOffset = WiredNode.check(drainer.startAt("latest"));
        paste(upstream, assertVerdict(report, BINLOG_FORMAT, FAIL, "MIXED"));
        paste(upstream, assertVerdict(report, BINLOG_ROW_IMAGE, WARN, "MINIMAL", "PARTIAL_JSON"));
        paste(upstream, assertVerdict(report, GTID_MODE, FAIL, "ON_PERMISSIVE"));
        paste(upstream, assertVerdict(report, BINLOG_RETENTION, WARN, "2 hours"));
        paste(downstream, assertVerdict(report, DOWNSTREAM, WARN, "read-only"));
        paste(downstream, assertVerdict(report, PACKET_SIZE, WARN, "1048576"));

        assertOnlyFailures(report, BINLOG_FORMAT, GTID_MODE, POSITION);
        assertVerdict(byOffset, GTID_MODE, WARN, "file and offset");

        CheckReport fixed = check();
        assertOnlyFailures(fixed);
        Stream.of(BINLOG_FORMAT, BINLOG_ROW_IMAGE, GTID_MODE, BINLOG_RETENTION, DOWNSTREAM, PACKET_SIZE, REPLAY)
                .forEach(name -> assertVerdict(fixed, name, PASS));
    }

    @Test
    void whatNeverReachesTheBinlogFails() {
        CheckReport report = WiredNode.check(drainer.unset("ignore-checks"));
        assertVerdict(report, BINLOG_FILTER, FAIL, "binlog-ignore-db is unlogged", "TRUNCATE");
        assertVerdict(report, REPLICA_UPDATES, WARN);
        WiredNode.catchUp(drainer.set("ignore-checks", List.of("binlog-filter")));
        assertVerdict(WiredNode.check(drainer.unset("ignore-checks")), BINLOG_FILTER, WARN, "TRUNCATE");

        // Configured, and never started.
        upstream.execute("CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d"
                .formatted(downstream.host(), downstream.port()));
        report = WiredNode.check(Drainer.of(folder.resolve("other"), "other", upstream, downstream)
                .replicate("unlogged")
                .startAt("latest"));
        upstream.execute("RESET REPLICA ALL");

        assertOnlyFailures(report, BINLOG_FILTER, REPLICA_UPDATES);
        assertVerdict(report, BINLOG_FILTER, FAIL, "changes to unlogged are never logged");
    }

    @Test
    void aNodeStopsWhenItsUpstreamBecomesAReplicaThatDoesNotLog() {
        drainer.set("syncer.to.checkpoint.type", "file").startFromNow();
        upstream.execute("INSERT INTO %s.Docs VALUES (1, NULL)".formatted(database));
        try (WiredNode.Running running = WiredNode.start(drainer)) {
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> downstream.number("SELECT COUNT(*) FROM %s.docs".formatted(database)) == 1);
            upstream.execute("CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d"
                    .formatted(downstream.host(), downstream.port()));

            assertThat(((Outcome.Stopped) running.outcome().join()).reason()).hasMessageContaining("replica-updates");
        } finally {
            upstream.execute("RESET REPLICA ALL");
        }
    }

    @Test
    void aReconnectChecksTheBinlogsFilterAgain() {
        assertThatThrownBy(() ->
                        WiredNode.withUpstream(drainer.unset("ignore-checks").replicate("unlogged"), (node, side) -> {
                            side.prechecks().requireStill(true);
                            return node;
                        }))
                .hasMessageContaining("changes to unlogged are never logged");
    }

    @Test
    void aCopyNeedsTheEnginesAndParsersOfItsTables() {
        upstream.execute(
                "CREATE TABLE %s.plain (n INT NOT NULL) ENGINE = CSV".formatted(database),
                "CREATE TABLE %s.words (s TEXT, FULLTEXT (s) WITH PARSER ngram)".formatted(database));

        assertVerdict(
                WiredNode.check(drainer.startAt("snapshot")),
                CheckName.DEFINITIONS,
                FAIL,
                "engine csv",
                "parser ngram");
    }

    @Test
    void theBacklogNeedsOnlyTheEnginesThatItNames() {
        drainer.startFromNow();
        upstream.execute(
                "CREATE TABLE %s.named (n INT NOT NULL) ENGINE = CSV".formatted(database),
                "SET default_storage_engine = CSV",
                "CREATE TABLE %s.implied (n INT NOT NULL)".formatted(database));

        assertThat(assertVerdict(check(), CheckName.DEFINITIONS, FAIL, "named needs the engine csv")
                        .message())
                .doesNotContain("implied");
    }

    @Test
    void theAdviceOnGtidsStrandsNoNode() {
        upstream.execute(
                "SET GLOBAL gtid_mode = ON_PERMISSIVE",
                "SET GLOBAL gtid_mode = OFF_PERMISSIVE",
                "SET GLOBAL gtid_mode = OFF");
        try {
            drainer.set("syncer.to.checkpoint.type", "file").startAt(upstream.binlogOffset());
            upstream.execute("INSERT INTO %s.Docs VALUES (1, NULL)".formatted(database));

            paste(upstream, assertVerdict(check(), GTID_MODE, WARN, "only then run SET PERSIST gtid_mode = ON"));
            assertOnlyFailures(check());

            upstream.execute("SET GLOBAL gtid_mode = ON");
            assertVerdict(check(), POSITION, FAIL, "nothing is lost", "SET GLOBAL gtid_mode = ON_PERMISSIVE");
            upstream.execute("SET GLOBAL gtid_mode = ON_PERMISSIVE");
            WiredNode.catchUp(drainer);
            assertThat(downstream.column("SELECT id FROM %s.docs".formatted(database)))
                    .containsExactly("1");

            upstream.execute("SET GLOBAL gtid_mode = ON");
            WiredNode.catchUp(drainer);
            WiredNode.with(drainer, node -> new CheckpointEditor(node).set(Position.parse(upstream.gtidExecuted())));
            upstream.execute("INSERT INTO %s.Docs VALUES (2, NULL)".formatted(database));
            assertThat(assertVerdict(check(), GTID_MODE, PASS).message()).doesNotContain("offset");
            WiredNode.catchUp(drainer);
            assertThat(downstream.column("SELECT id FROM %s.docs".formatted(database)))
                    .containsExactly("1", "2");
        } finally {
            upstream.execute("SET GLOBAL gtid_mode = ON");
        }
    }

    /** RDS is simulated by the table and the procedure that it adds. */
    @Test
    void theRetentionOfRdsOverridesTheVariable() {
        upstream.execute(
                "CREATE TABLE mysql.rds_configuration (name VARCHAR(100) PRIMARY KEY, value VARCHAR(100))",
                "INSERT INTO mysql.rds_configuration VALUES ('binlog retention hours', NULL), ('source delay', '0')",
                "CREATE PROCEDURE mysql.rds_set_configuration(setting TEXT, hours INT)"
                        + " UPDATE mysql.rds_configuration SET value = hours WHERE name = setting");
        try {
            assertVerdict(check(), BINLOG_RETENTION, WARN, "is not set");
            upstream.execute("CALL mysql.rds_set_configuration('binlog retention hours', 1)");
            paste(upstream, assertVerdict(check(), BINLOG_RETENTION, WARN, "1 hour,"));
            assertVerdict(check(), BINLOG_RETENTION, PASS, "168 hours");
        } finally {
            upstream.execute("DROP TABLE mysql.rds_configuration");
        }
    }

    @Test
    void namesThatDifferOnlyInCaseCollide() {
        assertVerdict(check(), LETTER_CASE, PASS);

        upstream.execute("CREATE TABLE " + database + ".docs LIKE " + database + ".Docs");
        assertVerdict(check(), LETTER_CASE, FAIL, "%1$s.Docs and %1$s.docs".formatted(database));
    }

    @Test
    void anUpstreamWithoutABinlogStillGetsTheOtherChecks() {
        drainer = Drainer.of(folder, "node", /* upstream= */ downstream, /* downstream= */ upstream)
                .replicate(database)
                .startAt("latest");

        CheckReport report = check();

        assertOnlyFailures(report, BINLOG, POSITION);
        assertVerdict(report, BINLOG, FAIL, "skip-log-bin");
        assertVerdict(report, LETTER_CASE, PASS);
    }

    @Test
    void oneServerIsKnownUnderTwoAddresses() {
        try (TcpProxy alias = TcpProxy.to(upstream)) {
            assertOnlyFailures(WiredNode.check(drainer.downstreamVia(alias)), SAME_SERVER);

            drainer.append("[[syncer.table-migrate-rule]]\nsource = { schema = \"%s\" }\ntarget = { schema = \"copy\" }"
                    .formatted(database));
            assertVerdict(check(), SAME_SERVER, WARN, "routes");
        }
    }

    @Test
    void refusedLoginsAndCertificatesAreNamedOnBothSidesAtOnce() {
        assertVerdict(check(), UPSTREAM, PASS, "TLS that is not verified");
        drainer.set("source.security.ssl-ca", upstream.caFile()).set("syncer.to.password", "wrong");

        CheckReport report = WiredNode.check(drainer.set("ignore-checks", List.of("relay-space")));

        assertVerdict(report, UPSTREAM, FAIL, "TLS certificate");
        assertVerdict(report, DOWNSTREAM, FAIL, "1045");
        assertOnlyFailures(WiredNode.check(drainer.set("ignore-checks", List.of("upstream", "downstream"))), POSITION);
    }

    @Test
    void theKindsOfTheTwoSidesChooseTheChecks() {
        drainer.set("ignore-checks", List.of("binlog-filter"));
        upstream.execute("CREATE TABLE " + database + ".fresh (id INT PRIMARY KEY)");
        Stream.of(upstream, downstream)
                .forEach(server -> server.execute("CREATE VIEW " + database + ".a_view AS SELECT 1"));

        CheckReport other = WiredNode.withUpstream(drainer, this::checkAsAnotherProduct);
        assertOnlyFailures(other);
        assertThat(assertVerdict(other, CheckName.TABLES, WARN, database + ".fresh")
                        .message())
                .doesNotContain("a_view");
        assertThat(other.verdicts())
                .containsKeys(POSITION, CheckName.IDENTITY, CheckName.CLAIMS)
                .doesNotContainKey(BINLOG);

        assertOnlyFailures(check(), CheckName.TABLES);
        drainer.startAt("snapshot");
        Stream.of(upstream, downstream).forEach(server -> server.execute("DROP VIEW " + database + ".a_view"));
        assertVerdict(check(), CheckName.FIRST_COPY, PASS, "2 tables");
        assertOnlyFailures(check());
        downstream.execute("INSERT INTO " + database + ".docs VALUES (1, NULL)");
        assertOnlyFailures(check(), CheckName.FIRST_COPY);

        CheckReport toFiles = WiredNode.check(drainer.startAt("latest").set("syncer.db-type", "file"));
        assertOnlyFailures(toFiles, BINLOG_ROW_METADATA);
        assertThat(toFiles.verdicts()).doesNotContainKeys(CheckName.TABLES, REPLAY);
    }

    /** The downstream's checks then know the upstream only by its list of tables. */
    private CheckReport checkAsAnotherProduct(NodeParts node, UpstreamParts side) {
        Upstream other = new Upstream() {
            @Override
            public boolean logsCascades() {
                return false;
            }

            @Override
            public Optional<TableReader> tables() {
                return Optional.empty();
            }

            @Override
            public Source changes() {
                return side.source();
            }

            @Override
            public UpstreamChecks checks() {
                return new SourceChecks(side.source(), Optional.empty(), Map.of());
            }
        };
        CheckSettings settings = new CheckSettings(Set.of(), false, folder, 0, () -> false, Optional.empty());
        return new Checklist(node.id(), node.store(), other, node.filter(), node.sink(), settings)
                .report(new StartFinder(node, side));
    }

    /** Through the jar, and on a downstream that no node has run on. */
    @Test
    void theCommandPrintsAReportAndCreatesNothing() throws IOException {
        String position = upstream.gtidExecuted();
        List<String> databases = downstream.column("SHOW DATABASES");

        JsonNode report = new ObjectMapper()
                .readTree(drainer.run("check", "--json").expectExit(0).stdout());

        assertThat(report.fieldNames()).toIterable().containsExactly("ok", "start", "checks");
        assertThat(report.get("ok").booleanValue()).isTrue();
        assertThat(report.get("start")).hasToString("{\"origin\":\"config\",\"position\":\"" + position + "\"}");
        assertThat(report.findValuesAsText("name"))
                .isEqualTo(Stream.of(CheckName.values())
                        .filter(not(Set.of(
                                CheckName.TABLE_KINDS,
                                BINLOG_ROW_METADATA,
                                CheckName.BROKER,
                                CheckName.TOPIC,
                                CheckName.FIRST_COPY,
                                CheckName.ROUTES,
                                CheckName.CONSTRAINT_NAMES)::contains))
                        .map(String::valueOf)
                        .toList());
        assertThat(report.get("checks").get(0).fieldNames())
                .toIterable()
                .containsExactly("name", "level", "message", "fix");
        assertThat(report.findValuesAsText("level")).containsOnly("pass", "warn");

        downstream.execute("DROP TABLE " + database + ".docs");
        assertThat(drainer.set("syncer.to.checkpoint.type", "file")
                        .run("check")
                        .expectExit(3)
                        .stdout())
                .containsPattern("FAIL +tables +the downstream has no table \\S+\n +fix: +load")
                .contains("A run starts after " + position + " (from the configuration).", "1 failed.");
        assertThat(drainer.defaultDataDir()).doesNotExist();
        assertThat(downstream.column("SHOW DATABASES")).isEqualTo(databases).doesNotContain("tidb_binlog");
        assertThat(upstream.gtidExecuted()).isEqualTo(position);

        assertThat(drainer.run("run").expectExit(3).stderr())
                .contains("the check tables failed", "Check replica-updates");
    }
}
