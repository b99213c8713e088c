package io.drainer.it.check;

import static io.drainer.it.check.Reports.assertAllPass;
import static io.drainer.it.check.Reports.assertOnlyFailures;
import static io.drainer.it.check.Reports.assertVerdict;
import static io.drainer.it.check.Reports.paste;
import static io.drainer.spi.check.CheckName.CLAIMS;
import static io.drainer.spi.check.CheckName.ENGINES;
import static io.drainer.spi.check.CheckName.FILTER;
import static io.drainer.spi.check.CheckName.FOREIGN_KEYS;
import static io.drainer.spi.check.CheckName.KEYS;
import static io.drainer.spi.check.CheckName.REPLAY;
import static io.drainer.spi.check.CheckName.TABLES;
import static io.drainer.spi.check.CheckName.TRIGGERS;
import static io.drainer.spi.check.Verdict.Level.FAIL;
import static io.drainer.spi.check.Verdict.Level.PASS;
import static io.drainer.spi.check.Verdict.Level.WARN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.drainer.app.WiredNode;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Position;
import io.drainer.engine.check.CheckReport;
import io.drainer.engine.node.CheckpointEditor;
import io.drainer.engine.node.Outcome;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.ReplicationTest;
import io.drainer.it.fixture.TcpProxy;
import io.drainer.model.Progress;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.Verdict;
import io.drainer.state.ResumeState;
import io.drainer.state.StartPoint;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The checks of tables. Each test loads the downstream by hand, as a user does who has a dump. */
@Timeout(180)
class TableChecksIT extends ReplicationTest {
    private static final String PARENT = "CREATE TABLE parent (id INT PRIMARY KEY)";

    @BeforeEach
    void createDatabaseDownstream() {
        downstream.execute("CREATE DATABASE " + database + " CHARACTER SET utf8mb4");
    }

    private void onBothSides(String... statements) {
        write(statements);
        tamper(statements);
        drainer.startFromNow();
    }

    private CheckReport check() {
        return WiredNode.check(drainer);
    }

    @Test
    void aDifferenceFailsUnlessDdlForThatTableIsToCome() {
        onBothSides("CREATE TABLE altered (id INT PRIMARY KEY)");
        write("CREATE TABLE t (id INT PRIMARY KEY)", "CREATE VIEW absent_view AS SELECT 1");
        drainer.startFromNow();
        write(
                "INSERT INTO t VALUES (1)",
                "ALTER TABLE altered ADD n INT",
                "CREATE TABLE `naïve name` (id INT PRIMARY KEY)");

        Verdict missing = assertVerdict(check(), TABLES, FAIL);
        assertThat(missing.message()).isEqualTo("the downstream has no table " + database + ".t");
        assertThat(WiredNode.refusal(drainer)).hasMessageContainingAll("TABLE_MISMATCH", missing.message());

        tamper("CREATE TABLE t (id INT PRIMARY KEY)");
        assertVerdict(check(), TABLES, PASS, "DDL is still to be applied", "altered", "naïve name");
        assertVerdict(WiredNode.check(drainer.set("syncer.sync-ddl", false)), TABLES, WARN, "sync-ddl", "altered");
        drainer.unset("syncer.sync-ddl");
        WiredNode.catchUp(drainer);
        assertAllPass(check());
    }

    @Test
    void columnsAreComparedAsTheSinkMatchesThem() {
        record Difference(String table, String upstream, String downstream) {}
        List<Difference> harmless = List.of(
                new Difference(
                        "wider",
                        "n INT, s VARCHAR(5), b TEXT, d DECIMAL(5,1)",
                        "n BIGINT, s VARCHAR(9), b LONGTEXT, d DECIMAL(9,2)"),
                new Difference("capitals", "a BINARY(3), j JSON, g POINT", "A BINARY(3), J JSON, g POINT"),
                new Difference("recoded", "s VARCHAR(5) CHARSET latin1", "s VARCHAR(5)"),
                new Difference("more_members", "e ENUM('a')", "e ENUM('a','b')"));
        List<Difference> harmful = List.of(
                new Difference("fewer_columns", "a INT, b INT", "a INT"),
                new Difference("narrower", "s VARCHAR(9)", "s VARCHAR(5)"),
                new Difference("other_sign", "n INT UNSIGNED", "n INT"),
                new Difference("other_type", "n INT", "n VARCHAR(20)"),
                new Difference("other_name", "a INT", "b INT"),
                new Difference("other_order", "a INT, b INT", "b INT, a INT"),
                new Difference("other_members", "e ENUM('a','b')", "e ENUM('b','a')"));
        for (Difference each : Iterables.concat(harmless, harmful)) {
            write("CREATE TABLE %s (id INT PRIMARY KEY, %s)".formatted(each.table(), each.upstream()));
            tamper("CREATE TABLE %s (id INT PRIMARY KEY, %s)".formatted(each.table(), each.downstream()));
        }
        drainer.startFromNow();

        assertThat(assertVerdict(check(), TABLES, FAIL).message())
                .contains(Lists.transform(harmful, Difference::table))
                .doesNotContain(Lists.transform(harmless, Difference::table));

        drainer.set("syncer.to.sync-mode", 2);
        assertThat(assertVerdict(check(), TABLES, FAIL, "other_order").message())
                .doesNotContain("fewer_columns");
    }

    @Test
    void routesAndEventFiltersDecideWhichTablesAreNeeded() {
        write("CREATE TABLE moved (id INT PRIMARY KEY)", "CREATE TABLE muted (id INT PRIMARY KEY)");
        drainer.startFromNow().replicate(database, "no_such_database").append("""
                [[syncer.table-migrate-rule]]
                source = { schema = "%1$s", table = "moved" }
                target = { schema = "%1$s", table = "arrived" }
                [[syncer.table-migrate-rule]]
                source = { schema = "%1$s", table = "muted" }
                binlog-filter-rule = ["mute"]
                [syncer.binlog-filter-rule.mute]
                ignore-event = ["all dml"]
                """.formatted(database));

        assertThat(assertVerdict(check(), TABLES, FAIL).message())
                .isEqualTo("the downstream has no table " + database + ".arrived");

        tamper("CREATE TABLE arrived (id INT PRIMARY KEY)");
        CheckReport report = check();
        assertOnlyFailures(report);
        assertVerdict(report, FILTER, WARN, "replicate-do-db no_such_database");
    }

    @Test
    void keylessAndNonTransactionalTablesOnlyWarn() {
        onBothSides(
                "CREATE TABLE keyless (n INT UNIQUE)", "CREATE TABLE loose (id INT NOT NULL UNIQUE) ENGINE = MyISAM");

        CheckReport report = check();
        assertOnlyFailures(report);
        paste(upstream, assertVerdict(report, KEYS, WARN, database + ".keyless"));
        paste(downstream, assertVerdict(report, ENGINES, WARN, database + ".loose"));

        WiredNode.catchUp(drainer);
        assertAllPass(check());
    }

    @Test
    void whatCannotBeReplayedMattersOnlyWhileChangesAreInDoubt() {
        onBothSides(PARENT);
        drainer.set("syncer.to.checkpoint.type", "file");

        onBothSides(
                "CREATE TABLE keyless (n INT)",
                "CREATE TABLE child (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)");
        assertVerdict(check(), REPLAY, PASS);

        ResumeState adopted = ResumeState.at(Progress.at("", Position.parse(upstream.gtidExecuted())))
                .withReplay(new ResumeState.ReplayWindow(null));
        WiredNode.with(drainer, node -> new CheckpointEditor(node).replace(old -> adopted));
        CheckReport report = WiredNode.check(drainer.set("ignore-checks", List.of("keys")));
        assertVerdict(report, REPLAY, WARN, "no key in " + database + ".keyless");
        assertVerdict(report, KEYS, PASS, "waived");
        WiredNode.catchUp(drainer);
    }

    @Test
    void aCascadeMustBeRepeatedDownstream() {
        onBothSides(
                PARENT,
                "CREATE TABLE plain (id INT PRIMARY KEY, CONSTRAINT refers FOREIGN KEY (id) REFERENCES parent (id))",
                "CREATE TABLE child (id INT PRIMARY KEY, CONSTRAINT follows FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)");
        write("RENAME TABLE parent TO renamed");
        assertVerdict(check(), FOREIGN_KEYS, PASS);
        write("RENAME TABLE renamed TO parent");
        drainer.startFromNow();
        assertVerdict(check(), FOREIGN_KEYS, PASS);
        boolean logsCascades = logsCascades();

        tamper("ALTER TABLE child DROP FOREIGN KEY follows");
        write("ALTER TABLE child COMMENT 'pending, but no excuse'", "CREATE TABLE spare LIKE child");
        assertVerdict(check(), FOREIGN_KEYS, logsCascades ? PASS : FAIL, logsCascades ? "" : "cascades only upstream");
        if (!logsCascades) {
            tamper(
                    "ALTER TABLE child ADD other INT, ADD CONSTRAINT astray FOREIGN KEY (other) REFERENCES parent (id) ON DELETE CASCADE");
            assertVerdict(check(), FOREIGN_KEYS, FAIL, "cascades only upstream", "astray", "cascades only downstream");
            tamper("ALTER TABLE child DROP FOREIGN KEY astray");
            tamper("ALTER TABLE child DROP other");
        }

        ignore("parent");
        assertVerdict(check(), FOREIGN_KEYS, logsCascades ? WARN : FAIL, "follows from " + database + ".child");

        ignore("child");
        assertVerdict(check(), FOREIGN_KEYS, WARN, "refers", "crosses the filter");
    }

    @Test
    void onlyDdlThatReachesTheDownstreamExcusesACascade() {
        onBothSides(PARENT, "CREATE TABLE child (id INT PRIMARY KEY)");
        write("ALTER TABLE child ADD FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE");

        assertVerdict(check(), FOREIGN_KEYS, PASS);
        assertVerdict(
                WiredNode.check(drainer.set("syncer.sync-ddl", false)), FOREIGN_KEYS, logsCascades() ? PASS : FAIL);
    }

    @Test
    void ddlThatLeavesAKeyAndAnEngineAloneExcusesNeither() {
        onBothSides("CREATE TABLE parent (id INT PRIMARY KEY, note INT, KEY a (note))");
        write("CREATE TABLE child (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)");
        tamper("CREATE TABLE child (id INT PRIMARY KEY) ENGINE = BLACKHOLE");
        drainer.startFromNow();
        write(
                "CREATE TABLE IF NOT EXISTS child (id INT PRIMARY KEY)",
                "ALTER TABLE parent CHANGE note remark INT, RENAME INDEX a TO b",
                "ALTER TABLE child ADD CONSTRAINT positive CHECK (id > 0)");

        assertVerdict(check(), FOREIGN_KEYS, logsCascades() ? PASS : FAIL);
        assertVerdict(check(), ENGINES, FAIL, "BLACKHOLE");

        write("DROP TABLE child", "CREATE TABLE IF NOT EXISTS child (id INT PRIMARY KEY)");
        assertVerdict(check(), ENGINES, PASS);
    }

    @Test
    void anEventFilterMustTreatParentAndChildAlike() {
        onBothSides(
                PARENT,
                "CREATE TABLE child (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)");
        drainer.append("""
                [[syncer.table-migrate-rule]]
                source = { schema = "%s", table = "parent" }
                binlog-filter-rule = ["history"]
                [syncer.binlog-filter-rule.history]
                ignore-event = ["delete"]
                """.formatted(database));

        assertVerdict(
                check(), FOREIGN_KEYS, logsCascades() ? PASS : FAIL, logsCascades() ? "" : "event filters differ");
    }

    @Test
    void settingNullIsNotCascading() {
        onBothSides(
                PARENT,
                "CREATE TABLE child (id INT PRIMARY KEY, p INT, CONSTRAINT follows FOREIGN KEY (p) REFERENCES parent (id) ON DELETE SET NULL)");
        drainer.startFromNow();
        tamper("ALTER TABLE child DROP FOREIGN KEY follows");
        tamper("ALTER TABLE child ADD FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE");

        assertVerdict(check(), FOREIGN_KEYS, logsCascades() ? PASS : FAIL);
    }

    private boolean logsCascades() {
        return upstream.rows("SHOW VARIABLES LIKE 'innodb_native_foreign_keys'").stream()
                .anyMatch(variable -> variable.get(1).equals("OFF"));
    }

    private void ignore(String table) {
        drainer.append("[[syncer.ignore-table]]\ndb-name = \"%s\"\ntbl-name = \"%s\"".formatted(database, table));
    }

    @Test
    void aRunReportsPositionClaimsAndTheRestTogether() {
        onBothSides(PARENT);
        WiredNode.catchUp(drainer);
        tamper("CREATE TRIGGER `twice over` BEFORE INSERT ON parent FOR EACH ROW SET @fired = 1");
        Drainer rival = Drainer.of(folder.resolve("rival"), nodeId + "_rival", upstream, downstream)
                .replicate(database)
                .startAt("binlog.999999:4");

        CheckReport report = WiredNode.check(rival);
        assertOnlyFailures(report, CheckName.POSITION, CLAIMS, TRIGGERS);
        assertVerdict(report, CLAIMS, FAIL, database + ".parent is claimed by node " + nodeId);
        assertThat(WiredNode.refusal(rival))
                .hasMessageContainingAll("binlog.999999:4", "TABLE_CLAIMED", "twice over", "DROP TRIGGER");

        paste(downstream, report.verdicts().get(TRIGGERS));
        assertAllPass(check());
    }

    @Test
    void withTheUpstreamDownOnlyItsChecksWait() {
        onBothSides(PARENT);
        WiredNode.catchUp(drainer);
        write("SET sql_log_bin = 0", "CREATE TABLE unlogged (id INT PRIMARY KEY)");
        tamper("CREATE TRIGGER twice BEFORE INSERT ON parent FOR EACH ROW SET @fired = 1");
        try (TcpProxy link = TcpProxy.to(upstream)) {
            link.refuse();
            drainer.upstreamVia(link);
            CheckReport report = check();
            assertOnlyFailures(report, CheckName.UPSTREAM, CheckName.POSITION, TRIGGERS);
            assertThat(report.start().origin()).isEqualTo(StartPoint.Origin.CHECKPOINT);
            assertThat(WiredNode.refusal(drainer)).hasMessageContaining("twice").hasMessageNotContaining("unavailable");

            tamper("DROP TRIGGER twice");
            try (WiredNode.Running running = WiredNode.start(drainer)) {
                await().atMost(Duration.ofMinutes(1))
                        .until(() -> running.parts()
                                        .store()
                                        .node(running.parts().id())
                                        .orElseThrow()
                                        .report()
                                        .state()
                                == NodeState.WAITING);
                link.accept();
                assertThat(running.outcome().join())
                        .isInstanceOfSatisfying(
                                Outcome.Stopped.class,
                                stopped -> assertThat(stopped.reason())
                                        .hasMessageContaining("has no table " + database + ".unlogged"));
            }
        }
    }
}
