package io.drainer.it.exact;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.node.Outcome;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.Polling;
import io.drainer.it.fixture.ServerKind;
import io.drainer.model.error.ErrorCode;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rows of the kinds of table, column and key that only MariaDB has. */
final class MariaDbTablesIT {
    private final PairRun run = new PairRun(ServerKind.MARIADB, ServerKind.MARIADB);

    @AfterEach
    void removeNode() {
        run.close();
    }

    @Test
    void uuidsAndAddressesKeepTheirTrailingZerosAndFindTheirRows() {
        run.write(
                "CREATE TABLE t (id UUID PRIMARY KEY, four INET4, six INET6, packed TEXT COMPRESSED, n INT)",
                """
                INSERT INTO t VALUES ('00000000-0000-0000-0000-000000000000', '0.0.0.0', '::', REPEAT('é', 999), 1),
                  ('123e4567-e89b-12d3-a456-426614170000', '10.0.0.0', '2001:db8::', '', 2),
                  ('018f4567-e89b-72d3-a456-275c20202020', '32.32.32.32', '::ffff:1.2.3.4', NULL, 3),
                  ('30313233-3435-3637-3839-616263646566', '49.46.50.51', '3a3a:3120:2020:2020:2020:2020:2020:2020', 'a', 4)""",
                "CREATE TABLE keyless AS SELECT * FROM t",
                "CREATE TABLE numbered (n INT PRIMARY KEY, id UUID, four INET4)",
                "INSERT INTO numbered (n) SELECT seq FROM seq_1_to_40");
        run.assertEndsEqual();
        run.write(
                "UPDATE t SET four = '127.0.0.0', six = IF(n = 1, NULL, 'fe80::')",
                "UPDATE numbered SET id = IF(n = 1, NULL, UUID()), four = CONCAT(n, '.0.0.0')",
                "UPDATE keyless SET n = n + 1",
                "DELETE FROM keyless WHERE n > 3");
        run.assertEndsEqual();
        run.write("DELETE FROM t WHERE n > 1");
        run.assertEndsEqual();
    }

    @Test
    void theHashOfALongUniqueKeyIsLeftToTheDownstream() {
        run.write(
                "CREATE TABLE t (id INT PRIMARY KEY, a TEXT UNIQUE, b BLOB UNIQUE)",
                "CREATE TABLE keyless (a TEXT NOT NULL UNIQUE, n INT)",
                "INSERT INTO t SELECT seq, seq, seq FROM seq_1_to_9",
                "INSERT INTO keyless VALUES ('a', 1), ('b', 2)");
        run.assertEndsEqual();
        run.write(
                "UPDATE t SET a = id + 1 ORDER BY id DESC",
                "UPDATE t SET b = CONCAT(b, 'x')",
                "REPLACE INTO t VALUES (20, '3', '5x')",
                "REPLACE INTO keyless VALUES ('A', 3)");
        run.assertEndsEqual();
        run.node.safeMode();
        run.write("UPDATE t SET a = CONCAT(a, 'y')", "REPLACE INTO t VALUES (21, '3y', NULL)");
        run.assertEndsEqual();
    }

    @Test
    @Tag("long")
    void aSequenceEndsWhereTheUpstreamsDoesWhereverTheNodeCrashes() {
        run.write(
                "CREATE SEQUENCE s NOCACHE",
                "CREATE SEQUENCE cached ENGINE = Aria",
                "CREATE TABLE t (id BIGINT DEFAULT NEXTVAL(s))");
        run.catchUp();
        for (String step :
                new String[] {"after Write.run", "before TableConnection.commit", "after TableConnection.commit"}) {
            run.write("INSERT INTO t VALUES (), (), ()", "SELECT MAX(NEXTVAL(cached)) FROM seq_1_to_1500");
            assertThat(run.node.catchUpOrCrash(step::equals)).contains(step);
            run.assertEndsEqual();
        }
        run.node.safeMode();
        run.write("DO NEXTVAL(s)");
        run.assertEndsEqual();
        assertThat(run.downstream.number("SELECT NEXTVAL(" + run.database + ".s)"))
                .isEqualTo(11);
    }

    @ParameterizedTest
    @CsvSource({"FULL, INCREMENT BY 1", "MINIMAL, INCREMENT BY -1", "FULL, MAXVALUE 2 CYCLE"})
    void aSequenceDoesNotGoBackToTheNumberOfASlowStatement(String image, String options) throws Exception {
        String useImage = "SET binlog_row_image = " + image;
        run.write("CREATE SEQUENCE s NOCACHE " + options, "CREATE TABLE t (id BIGINT)");
        String lock = "GET_LOCK('" + run.database + "', 100)";
        CompletableFuture<Void> slow;
        try (Connection holder = run.upstream.connect();
                Statement statement = holder.createStatement()) {
            statement.execute("DO " + lock);
            slow = CompletableFuture.runAsync(
                    () -> run.write(useImage, "INSERT INTO t VALUES (NEXTVAL(s)), (" + lock + ")"));
            String waiting = "SELECT COUNT(*) FROM information_schema.processlist WHERE state = 'User lock' AND db = ?";
            Polling.until(
                    () -> run.upstream.number(waiting, run.database) == 1, () -> "the slow statement never waited");
            run.write(useImage, "INSERT INTO t VALUES (NEXTVAL(s)), (NEXTVAL(s))");
            run.assertEndsEqual();
        }
        slow.get();
        run.catchUp();
        run.assertSameAnswer("SELECT * FROM %s.s");

        run.write(useImage, "ALTER SEQUENCE s RESTART", "DO NEXTVAL(s)");
        run.catchUp();
        run.assertSameAnswer("SELECT * FROM %s.s");

        run.write(useImage, "DO NEXTVAL(s)", "INSERT INTO s VALUES (-50, -100, 100, 0, 5, 2, 0, 0)", "DO NEXTVAL(s)");
        run.catchUp();
        run.assertSameAnswer("SELECT * FROM %s.s");
    }

    @Test
    @Tag("long")
    void aCopyTakesASequenceBack(@TempDir Path folder) {
        run.write("CREATE SEQUENCE s START WITH 100", "ALTER SEQUENCE s RESTART WITH 5");
        try (Drainer drainer =
                Drainer.of(folder, run.database, run.upstream, run.downstream).replicate(run.database)) {
            WiredNode.catchUp(drainer);
            run.assertSameAnswer("SELECT * FROM %s.s");

            run.tamper("DO SETVAL(s, 5000)");
            WiredNode.recopy(drainer, new TableName(run.database, "s"));
            WiredNode.catchUp(drainer);
            run.assertSameAnswer("SELECT * FROM %s.s");
        }
    }

    @Test
    void aUuidThatTheDownstreamWouldReorderStopsTheNodeUntilItIsMended(@TempDir Path folder) {
        run.write("CREATE TABLE t (n INT PRIMARY KEY, id UUID)");
        try (Drainer drainer =
                Drainer.of(folder, run.database, run.upstream, run.downstream).replicate(run.database)) {
            WiredNode.catchUp(drainer);
            // Only a binary literal gets it in. The upstream reorders it once, and the result has the same two bytes.
            run.write("INSERT INTO t VALUES (1, x'000102030405800780090A0B0C0D0E0F')");
            assertThat(WiredNode.run(drainer))
                    .isInstanceOfSatisfying(
                            Outcome.Stopped.class,
                            stop -> assertThat(stop.reason()).hasMessageContainingAll("(n=1)", "one of its UUIDs"));
            assertThat(run.downstream.rows("SELECT * FROM " + run.database + ".t"))
                    .isEmpty();

            run.write("UPDATE t SET id = UUID()");
            WiredNode.recopy(drainer, new TableName(run.database, "t"));
            WiredNode.catchUp(drainer);
            run.assertSameAnswer("SELECT * FROM %s.t");
        }
    }

    @Test
    @Tag("long")
    void aRowThatMustBeReadBackMayFollowOneOfAria() {
        run.write(
                "CREATE TABLE lasting (id INT, j JSON) ENGINE = Aria",
                "CREATE TABLE log (id INT)",
                "CREATE TABLE t (id INT PRIMARY KEY, choice ENUM('a'))",
                "INSERT INTO lasting VALUES (1, '[]'), (1, '[]')",
                "DELETE FROM lasting LIMIT 1");
        run.assertEndsEqual();
        run.tamper("ALTER TABLE log ENGINE = Aria");
        run.write("BEGIN", "INSERT INTO log VALUES (1)", "INSERT INTO t VALUES (1, 'none')", "COMMIT");
        run.catchUp();
        run.assertSameAnswer("SELECT id, choice + 0 FROM %s.t");
    }

    @Test
    void rowsThatBreakTheirOwnCheckAreCopiedAndStreamed(@TempDir Path folder) {
        run.write(
                "CREATE TABLE t (id INT PRIMARY KEY, n INT CHECK (n > 0))",
                "INSERT INTO t VALUES (1, 1)",
                "ALTER TABLE t ADD j JSON NOT NULL");
        try (Drainer drainer =
                Drainer.of(folder, run.database, run.upstream, run.downstream).replicate(run.database)) {
            WiredNode.catchUp(drainer);
            run.write(
                    "SET check_constraint_checks = OFF", "INSERT INTO t VALUES (2, -2, '{')", "UPDATE t SET n = n - 1");
            WiredNode.catchUp(drainer);
            run.assertSameAnswer("SELECT * FROM %s.t");
        }
    }

    @Test
    void rowsOfASystemVersionedTableStopTheNode() {
        run.write("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
        run.catchUp();
        run.write("SET sql_log_bin = 0", "ALTER TABLE t ADD SYSTEM VERSIONING", "SET sql_log_bin = 1", "DELETE FROM t");

        run.assertStops(ErrorCode.TABLE_MISMATCH, run.database + ".t", "system-versioned");
        run.tamper("ALTER TABLE t ADD SYSTEM VERSIONING");
        run.assertStops(ErrorCode.TABLE_MISMATCH, run.database + ".t is system-versioned");
    }

    @Test
    void aNullDoesNotBecomeThePresentTime() {
        run.write("CREATE TABLE t (id INT PRIMARY KEY, moment TIMESTAMP NULL)");
        run.catchUp();
        run.tamper("ALTER TABLE t MODIFY moment TIMESTAMP NOT NULL");
        run.write("INSERT INTO t VALUES (1, NULL)");

        run.assertStops(ErrorCode.UNSUPPORTED_CHANGE, "(id=1)", "other values");
    }
}
