package io.drainer.it.check;

import static io.drainer.it.check.Reports.assertOnlyFailures;
import static io.drainer.it.check.Reports.assertVerdict;
import static io.drainer.it.check.Reports.paste;
import static io.drainer.spi.check.CheckName.ENGINES;
import static io.drainer.spi.check.CheckName.EVENTS;
import static io.drainer.spi.check.CheckName.FOREIGN_KEYS;
import static io.drainer.spi.check.CheckName.LOOP;
import static io.drainer.spi.check.CheckName.TABLES;
import static io.drainer.spi.check.CheckName.TRIGGERS;
import static io.drainer.spi.check.Verdict.Level.FAIL;
import static io.drainer.spi.check.Verdict.Level.PASS;
import static io.drainer.spi.check.Verdict.Level.WARN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.drainer.app.WiredNode;
import io.drainer.engine.check.CheckReport;
import io.drainer.engine.node.CheckpointEditor;
import io.drainer.engine.node.Outcome;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ReplicationTest;
import io.drainer.it.fixture.SharedServers;
import io.drainer.model.error.DrainerException;
import io.drainer.spi.check.Verdict;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Events, triggers and other nodes, which would write the same rows as this one. */
@Timeout(180)
class OtherWritersIT extends ReplicationTest {
    @BeforeEach
    void createTablesOnBothSides() {
        downstream.execute("CREATE DATABASE " + database);
        for (String table : List.of("east", "west", "north")) {
            write("CREATE TABLE %s (n INT)".formatted(table));
            tamper("CREATE TABLE %s (n INT)".formatted(table));
        }
        drainer.startFromNow();
    }

    @Test
    void anEventFailsOnlyIfItWritesAReplicatedTable() {
        String event = "CREATE EVENT %s ON SCHEDULE EVERY 1 YEAR STARTS NOW() + INTERVAL 1 YEAR DO %s";
        tamper(
                "CREATE TABLE totals (n INT)",
                event.formatted("summing", "INSERT INTO totals SELECT SUM(n) FROM east"),
                "CREATE PROCEDURE clean() DELETE FROM west");
        assertVerdict(WiredNode.check(drainer), EVENTS, PASS);

        downstream.execute(
                "CREATE DATABASE %s_jobs".formatted(database),
                event.formatted(database + "_jobs.nightly", "CALL " + database + ".clean()"));
        Verdict verdict = assertVerdict(WiredNode.check(drainer), EVENTS, FAIL, "nightly writes " + database + ".west");
        assertThat(verdict.fix()).doesNotContain("summing");

        paste(downstream, verdict);
        assertVerdict(WiredNode.check(drainer), EVENTS, PASS);
    }

    @Test
    void whatCannotBeSeenFailsAFirstStartButStopsNoNodeThatHasRun() {
        String user = SharedServers.uniqueName("user");
        downstream.execute(
                "CREATE USER " + user,
                "GRANT SELECT, INSERT, UPDATE, DELETE ON %s.* TO %s".formatted(database, user),
                "GRANT ALL ON tidb_binlog.* TO " + user);
        assertOnlyFailures(WiredNode.check(drainer.set("syncer.to.user", user)), TRIGGERS, EVENTS);

        WiredNode.catchUp(drainer.set("syncer.to.user", MySqlServer.USER));
        CheckReport report = WiredNode.check(drainer.set("syncer.to.user", user));
        assertOnlyFailures(report);
        paste(downstream, assertVerdict(report, EVENTS, WARN, "cannot be seen"));
        assertVerdict(WiredNode.check(drainer), EVENTS, PASS);

        write("SET sql_log_bin = 0", "CREATE TABLE loaded (n INT)");
        tamper(
                "CREATE TABLE loaded (n INT)",
                "CREATE PROCEDURE unreadable() DO 1",
                "CREATE EVENT calling ON SCHEDULE EVERY 1 YEAR STARTS NOW() + INTERVAL 1 YEAR DO CALL unreadable()");
        report = WiredNode.check(drainer);
        assertOnlyFailures(report);
        assertVerdict(report, EVENTS, WARN, "calling", "GRANT SHOW_ROUTINE");
    }

    @Test
    void waivingTheCheckOfTablesWaivesNoOther() {
        // A member with a question mark takes a query of the table, which fails if that cannot be opened.
        write("CREATE TABLE unopened (mood ENUM('?', '!'))");
        tamper(
                "CREATE TABLE unopened (mood ENUM('?', '!')) ENGINE = MERGE UNION = (gone)",
                "CREATE TRIGGER doubling BEFORE INSERT ON east FOR EACH ROW SET NEW.n = 2 * NEW.n");
        assertOnlyFailures(WiredNode.check(drainer), TABLES);

        drainer.set("ignore-checks", List.of("tables"));

        CheckReport report = WiredNode.check(drainer);
        assertOnlyFailures(report, TRIGGERS, EVENTS, ENGINES, FOREIGN_KEYS);
        assertVerdict(report, TRIGGERS, FAIL, "definitions of the tables cannot be read");
        assertThat(WiredNode.refusal(drainer)).hasMessageContaining("triggers");
    }

    @Test
    void anEngineThatWouldLoseRowsFails() {
        tamper(
                "ALTER TABLE east ENGINE = BLACKHOLE",
                "ALTER TABLE west ENGINE = MEMORY",
                "ALTER TABLE north ENGINE = MyISAM");

        paste(
                downstream,
                assertVerdict(WiredNode.check(drainer), ENGINES, FAIL, "BLACKHOLE downstream", "MEMORY downstream"));

        assertVerdict(WiredNode.check(drainer), ENGINES, WARN, "north");
    }

    @Test
    void onlyANodeThatClosesALoopIsRefused() {
        Drainer back = node(downstream, "west", upstream, "east");
        try (WiredNode.Running forward = WiredNode.start(node(upstream, "east", downstream, "west"))) {
            await().atMost(Duration.ofMinutes(1)).until(() -> closesLoop(back));
            assertThat(WiredNode.refusal(back)).hasMessageContaining("close the loop");

            assertVerdict(WiredNode.check(node(downstream, "north", upstream, "north")), LOOP, PASS);
            assertVerdict(WiredNode.check(node(downstream, "west", upstream, "north")), LOOP, PASS);
            assertThat(forward.outcome()).isNotDone();
        }
        await().atMost(Duration.ofMinutes(1)).until(() -> !closesLoop(back));
    }

    /** The second of the chain starts first, so it learns only later where its rows come from. */
    @Test
    void aLoopOfThreeIsRefusedWhateverTheOrderOfStarts() {
        Drainer last = node(downstream, "north", upstream, "east");
        try (WiredNode.Running second = WiredNode.start(node(downstream, "west", downstream, "north"))) {
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> closesLoop(node(downstream, "north", downstream, "west")));
            assertVerdict(WiredNode.check(last), LOOP, PASS);

            try (WiredNode.Running first = WiredNode.start(node(upstream, "east", downstream, "west"))) {
                await().atMost(Duration.ofMinutes(1)).until(() -> closesLoop(last));
                assertVerdict(WiredNode.check(node(downstream, "north", upstream, "north")), LOOP, PASS);
                write("INSERT INTO east VALUES (7)");
                await().atMost(Duration.ofMinutes(1))
                        .until(() -> downstreamColumn("n", "north").equals(List.of("7")));
                assertThat(first.outcome()).isNotDone();
                assertThat(second.outcome()).isNotDone();
            }
        }
    }

    @Test
    void aRunningNodeStopsWhenALoopCloses() {
        Drainer back = node(downstream, "east", upstream, "east").set("ignore-checks", List.of("loop"));
        try (WiredNode.Running forward = WiredNode.start(node(upstream, "east", downstream, "east"))) {
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> WiredNode.check(back).verdicts().get(LOOP).level() == WARN);
            try (WiredNode.Running heedless = WiredNode.start(back)) {
                assertThat(forward.outcome().join())
                        .isInstanceOfSatisfying(
                                Outcome.Stopped.class,
                                stopped -> assertThat(stopped.reason()).hasMessageContaining("loop"));
                assertThat(heedless.outcome()).isNotDone();
            }
        }
    }

    /** As after a cut-over, if the node for the way back starts too early. */
    @ParameterizedTest
    @ValueSource(strings = {"mysql", "file"})
    void whatAStoppedNodeHasBroughtIsNotSentBack(String store) {
        Drainer back = node(downstream, "east", upstream, "east");
        write("INSERT INTO east VALUES (1)");
        WiredNode.catchUp(drainer.set("syncer.to.checkpoint.type", store));
        tamper("INSERT INTO east VALUES (2)");
        await().atMost(Duration.ofMinutes(1)).until(() -> !closesLoop(back));

        DrainerException stop = ((Outcome.Stopped) WiredNode.run(back)).reason();
        assertThat(stop).hasMessageContainingAll(database + ".east", "close a loop");

        WiredNode.with(
                back, node -> new CheckpointEditor(node).skip(stop.transaction().orElseThrow()));
        WiredNode.catchUp(back);
        assertThat(upstream.column("SELECT n FROM %s.east".formatted(database))).containsExactly("1", "2");
    }

    private static boolean closesLoop(Drainer node) {
        return WiredNode.check(node).verdicts().get(LOOP).failed();
    }

    private Drainer node(MySqlServer from, String source, MySqlServer to, String target) {
        String id = SharedServers.uniqueName("node");
        return Drainer.of(folder.resolve(id), id, from, to).startFromNow().append("""
                [[syncer.replicate-do-table]]
                db-name = "%1$s"
                tbl-name = "%2$s"
                [[syncer.table-migrate-rule]]
                source = { schema = "%1$s", table = "%2$s" }
                target = { schema = "%1$s", table = "%3$s" }
                """.formatted(
                        database, source, target));
    }
}
