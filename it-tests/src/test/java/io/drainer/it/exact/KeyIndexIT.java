package io.drainer.it.exact;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.it.fixture.ServerKind;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Statements on many rows go through the index of their key, whatever the downstream's statistics say. */
final class KeyIndexIT {
    private static final int ROWS = 2000;

    /** Each has the columns k and n. */
    private static final List<String> TABLES = List.of(
            "k INT PRIMARY KEY, n INT",
            "k INT NOT NULL, n INT, UNIQUE `a ``name';?` (k)",
            "k INT NOT NULL, n INT, UNIQUE `ends*/comment` (k)",
            "k VARCHAR(20) NOT NULL, n INT, UNIQUE prefixed (k(9))",
            "k INT NOT NULL, n INT, serial INT NOT NULL AUTO_INCREMENT, UNIQUE z_clustered (serial), UNIQUE (k)",
            "k INT NOT NULL, n INT NOT NULL, UNIQUE `all*/columns` (k, n)",
            "k INT NOT NULL, n INT, twice INT AS (k * 2) STORED NOT NULL, UNIQUE (k, twice)");

    @ParameterizedTest(name = "into {0}")
    @EnumSource
    void aTableThatWasJustFilledIsNotScanned(ServerKind to) {
        try (PairRun run = new PairRun(ServerKind.MYSQL, to)) {
            // MariaDB has no generated column that is NOT NULL.
            int tables = TABLES.size() - (to == ServerKind.MARIADB ? 1 : 0);
            for (int table = 0; table < tables; table++) {
                run.write(
                        "CREATE TABLE t%d (%s) STATS_AUTO_RECALC = 0".formatted(table, TABLES.get(table)),
                        "SET cte_max_recursion_depth = " + ROWS,
                        fill("t" + table, ROWS));
            }
            run.catchUp();
            // The server opens them again with the statistics that it stored while they were empty.
            run.tamper("FLUSH TABLES");
            for (int table = 0; table < tables; table++) {
                run.write(
                        "UPDATE t%d SET n = 1 WHERE k %% 200 = 0".formatted(table),
                        "DELETE FROM t%d WHERE k %% 200 = 1".formatted(table),
                        "UPDATE t%d SET n = 2 WHERE k BETWEEN 1910 AND 1949".formatted(table),
                        "DELETE FROM t%d WHERE k BETWEEN 1710 AND 1749".formatted(table));
            }

            assertThat(run.growthOf(to == ServerKind.MARIADB ? "Rows_read" : "Innodb_rows_read"))
                    .isBetween(100L * tables, (long) ROWS - 1);
        }
    }

    @ParameterizedTest(name = "into {0}")
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aHiddenIndexIsNeverNamed(ServerKind to) {
        try (PairRun run = new PairRun(ServerKind.MYSQL, to)) {
            run.write(
                    "CREATE TABLE only_key (k VARCHAR(20) NOT NULL, n INT, UNIQUE a (k(9)))",
                    "CREATE TABLE choice (k INT NOT NULL, n INT, serial INT NOT NULL AUTO_INCREMENT, UNIQUE z (serial), UNIQUE a (k) INVISIBLE)",
                    fill("only_key", 9),
                    fill("choice", 900));
            run.catchUp();
            if (to == ServerKind.MARIADB) {
                // MySQL takes such a key for the primary one, and refuses to hide it.
                run.tamper("ALTER TABLE only_key ALTER INDEX a IGNORED");
            }
            run.write(
                    "UPDATE only_key SET n = 1",
                    "DELETE FROM only_key WHERE k < 5",
                    "UPDATE choice SET n = 1 WHERE k % 100 = 0",
                    "DELETE FROM choice WHERE k % 100 = 1");

            assertThat(run.growthOf(to == ServerKind.MARIADB ? "Rows_read" : "Innodb_rows_read"))
                    .isLessThan(900);
        }
    }

    @ParameterizedTest(name = "into {0}")
    @EnumSource
    void anIndexMayChangeUnderARunningNode(ServerKind to) {
        String hide = to == ServerKind.MARIADB ? "ALTER INDEX b IGNORED" : "ALTER INDEX b INVISIBLE";
        try (PairRun run = new PairRun(ServerKind.MYSQL, to)) {
            run.write(
                    "CREATE TABLE t (k INT NOT NULL, n INT, serial INT NOT NULL AUTO_INCREMENT, UNIQUE z (serial), UNIQUE a (k))",
                    fill("t", 9));
            run.catchUp();
            for (String change : List.of("RENAME INDEX a TO b", to == ServerKind.MYSQL_5_7 ? "DROP INDEX b" : hide)) {
                run.write("UPDATE t SET n = n + 1");
                AtomicBoolean changed = new AtomicBoolean();
                run.node.catchUpOrCrash(step -> {
                    if (step.equals("before Write.run") && !changed.getAndSet(true)) {
                        run.tamper("ALTER TABLE t " + change);
                    }
                    return false;
                });

                assertThat(changed).isTrue();
                run.assertSameAnswer("SELECT k, n FROM %s.t");
            }
        }
    }

    private static String fill(String table, int rows) {
        return "INSERT INTO %s (k, n) WITH RECURSIVE s (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < %d) SELECT i, 0 FROM s"
                .formatted(table, rows);
    }
}
