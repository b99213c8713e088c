package io.drainer.it.check;

import static io.drainer.it.check.Reports.assertOnlyFailures;
import static io.drainer.it.check.Reports.assertVerdict;
import static io.drainer.spi.check.CheckName.POSITION;
import static io.drainer.spi.check.Verdict.Level.FAIL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.app.WiredNode;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.engine.check.CheckReport;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.spi.check.Verdict;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A node with one table, on two upstream servers whose binlogs a test may purge and reset. */
abstract class PositionScenario {
    static MySqlServer primary;
    static MySqlServer replica;

    final MySqlServer downstream = SharedServers.downstream();
    final String database = SharedServers.uniqueName("db");
    final String nodeId = SharedServers.uniqueName("node");
    Drainer drainer;
    private boolean byGtid;
    private int lastId;

    @TempDir
    Path folder;

    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest(name = "{0} store, by GTID: {1}")
    @CsvSource({"mysql,true", "mysql,false", "file,true", "file,false"})
    @interface EachWay {}

    @BeforeAll
    static void startServers() {
        primary = MySqlServer.upstreamBuilder().withoutTls().throwaway().start();
        replica = MySqlServer.upstreamBuilder().withoutTls().throwaway().start();
    }

    @AfterAll
    static void stopServers() {
        primary.close();
        replica.close();
    }

    void configure(String backend, boolean gtid) {
        byGtid = gtid;
        createTable(primary);
        createTable(downstream);
        drainer = Drainer.of(folder, nodeId, primary, downstream)
                .replicate(database)
                .set("syncer.to.checkpoint.type", backend)
                .startAt(now());
    }

    @CanIgnoreReturnValue
    CheckReport passes(String origin, String position) {
        CheckReport report = WiredNode.check(drainer);
        assertOnlyFailures(report);
        assertThat(report.start().origin()).hasToString(origin);
        assertThat(report.start().receiveFrom().position()).isEqualTo(Position.parse(position));
        return report;
    }

    @CanIgnoreReturnValue
    CheckReport assertRefused(ErrorCode code, String... words) {
        CheckReport report = WiredNode.check(drainer);
        Verdict verdict = assertVerdict(report, POSITION, FAIL, words);
        DrainerException refusal = WiredNode.refusal(drainer);
        assertThat(verdict.code()).isEqualTo(code);
        assertThat(refusal.code()).isEqualTo(code);
        // The file store's paths name the epoch, which the run has raised.
        assertThat(refusal.getMessage().replaceAll("epoch-[0-9]+", ""))
                .contains(verdict.message().replaceAll("epoch-[0-9]+", ""), verdict.fix());
        return report;
    }

    void assertCatchesUpWith(MySqlServer upstream) {
        WiredNode.catchUp(drainer);
        assertThat(ids(downstream)).isNotEmpty().isEqualTo(ids(upstream));
    }

    Optional<String> storedPosition() {
        return WiredNode.with(drainer, node -> node.store().checkpoint(node.id()))
                .map(stored -> stored.position().toString());
    }

    List<String> ids(MySqlServer server) {
        return server.column("SELECT id FROM " + database + ".t ORDER BY id");
    }

    String now() {
        return byGtid ? primary.gtidExecuted() : primary.binlogOffset();
    }

    void createTable(MySqlServer server) {
        server.execute("CREATE DATABASE " + database, "CREATE TABLE " + database + ".t (id INT PRIMARY KEY)");
    }

    /** Returns the GTID of the write. */
    @CanIgnoreReturnValue
    String write(MySqlServer server) {
        GtidSet before = GtidSet.parse(server.gtidExecuted());
        server.execute("INSERT INTO " + database + ".t VALUES (" + ++lastId + ")");
        return GtidSet.parse(server.gtidExecuted()).minus(before).toString();
    }

    /** Leaves only the newest binlog. A server keeps a file until its next heartbeat shows that the reader is gone. */
    static void purge() {
        String newest = Iterables.getLast(primary.column("SHOW BINARY LOGS"));
        await().atMost(Duration.ofMinutes(1))
                .pollDelay(Duration.ZERO)
                .ignoreExceptions()
                .until(() -> {
                    primary.column("SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'")
                            .forEach(id -> primary.execute("KILL " + id));
                    primary.execute("PURGE BINARY LOGS TO '" + newest + "'");
                    return primary.rows("SHOW BINARY LOGS").size() == 1;
                });
    }

    static void reset(MySqlServer server) {
        boolean renamed = server.isAtLeast(8, 2);
        server.execute(renamed ? "RESET BINARY LOGS AND GTIDS" : "RESET MASTER");
    }

    static void setGtidModes(List<String> steps) {
        steps.forEach(mode -> primary.execute("SET GLOBAL gtid_mode = " + mode));
    }
}
