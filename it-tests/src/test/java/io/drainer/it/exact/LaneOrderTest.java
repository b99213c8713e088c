package io.drainer.it.exact;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.it.fixture.ServerKind;
import io.drainer.model.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes that depend on each other, in a backlog whose batches run in {@linkplain LatestFirst the worst order}. */
abstract class LaneOrderTest extends LocalNodeTest {
    private static final int ROUNDS = 120;

    private final Dice dice = new Dice(1);

    LaneOrderTest(ServerKind downstream) {
        super(ServerKind.MYSQL, downstream);
    }

    private void create(String... statements) {
        write("ALTER DATABASE " + database + " COLLATE utf8mb4_general_ci", "CREATE TABLE filler (id INT PRIMARY KEY)");
        write(statements);
        node.catchUp();
        node.batchRows(40);
        node.overlapBatches();
    }

    private static String fill(String table, int rows, IntFunction<String> values) {
        return IntStream.range(0, rows)
                .mapToObj(values)
                .collect(joining("),(", "INSERT INTO " + table + " VALUES (", ")"));
    }

    /** Each round also writes rows that depend on nothing, so that every batch is worth a lane. */
    private void backlog(IntFunction<List<String>> round) {
        List<String> statements = new ArrayList<>();
        for (int number = 0; number < ROUNDS; number++) {
            statements.add("INSERT INTO filler VALUES (%d), (%d)".formatted(number, -1 - number));
            statements.addAll(round.apply(number));
        }
        write(statements.toArray(String[]::new));
    }

    private void assertEndsEqualWithoutAFailure() {
        assertEndsEqual();
        assertThat(node.lanes().most()).isGreaterThan(1);
        assertThat(node.lanes().sessions()).isOne();
    }

    @ParameterizedTest(name = "safe-mode = {0}")
    @ValueSource(booleans = {false, true})
    void aUniqueValuePassesFromRowToRow(boolean safeMode) {
        create(
                "CREATE TABLE t (id INT PRIMARY KEY, u INT UNIQUE)",
                fill("t", ROUNDS + 10, id -> id + "," + (id < 10 ? 1000 * id : "NULL")));
        if (safeMode) {
            node.safeMode();
        }
        backlog(round -> List.of(
                "UPDATE t SET u = NULL WHERE id = " + round,
                "UPDATE t SET u = %d WHERE id = %d".formatted(1000 * (round % 10), round + 10)));
        assertEndsEqualWithoutAFailure();
    }

    @ParameterizedTest(name = "safe-mode = {0}")
    @ValueSource(booleans = {false, true})
    void aUniqueValueComesBackInAnotherSpelling(boolean safeMode) {
        create(
                "CREATE TABLE named (name VARCHAR(20) PRIMARY KEY)",
                "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20) UNIQUE)",
                fill("named", ROUNDS, id -> "'cafe" + id + "'"),
                fill("t", ROUNDS, id -> id + ",'cafe" + id + "'"));
        if (safeMode) {
            node.safeMode();
        }
        backlog(round -> round < 10
                ? List.of("DELETE FROM t WHERE id = " + round, "DELETE FROM named WHERE name = 'cafe" + round + "'")
                : List.of(
                        "INSERT INTO t VALUES (%d, 'CAFÉ%d ')".formatted(ROUNDS + round, round - 10),
                        "INSERT INTO named VALUES ('CAFÉ%d')".formatted(round - 10),
                        "DELETE FROM t WHERE id = " + round,
                        "DELETE FROM named WHERE name = 'cafe" + round + "'"));
        assertEndsEqualWithoutAFailure();
    }

    @Test
    void aCascadeTakesTheChildrenOfItsTimeAndNoOthers() {
        create(
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "CREATE TABLE child (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE)",
                "CREATE TABLE toy (id INT PRIMARY KEY, c INT, FOREIGN KEY (c) REFERENCES child (id) ON DELETE SET NULL)",
                fill("parent", 10, id -> "" + id));
        backlog(round -> {
            int parent = dice.between(0, 9);
            return List.of(
                    "INSERT INTO child VALUES (%d, %d)".formatted(round, dice.between(0, 9)),
                    "INSERT INTO toy VALUES (%d, %1$d)".formatted(round),
                    round % 7 != 0
                            ? "DO 0"
                            : dice.pick(
                                            "DELETE FROM parent",
                                            "DELETE parent, child FROM parent STRAIGHT_JOIN child ON p = parent.id",
                                            "UPDATE parent SET id = " + (100 + round))
                                    + " WHERE parent.id = " + parent,
                    "INSERT IGNORE INTO parent VALUES (" + parent + ")");
        });
        assertEndsEqualWithoutAFailure();
    }

    @Test
    void aKeyThatACascadeHasFreedIsTakenAgain() {
        create(
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "CREATE TABLE child (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE)",
                fill("parent", ROUNDS, id -> "" + id),
                fill("child", ROUNDS, id -> id + "," + id));
        backlog(round -> List.of(
                "DELETE FROM parent WHERE id = " + round, "INSERT INTO child VALUES (" + (round - 5) + ", NULL)"));
        assertEndsEqualWithoutAFailure();
    }

    @Test
    void keylessRowsAreFoundAndStoredInTheirOrder() {
        create("CREATE TABLE appended (n INT)", "CREATE TABLE changed (n INT)");
        backlog(round -> List.of(
                "INSERT INTO appended VALUES (" + round + ")",
                dice.pick(
                                "INSERT INTO changed VALUES (%d), (%1$d)",
                                "UPDATE changed SET n = n + 1 WHERE n = %d LIMIT 1",
                                "DELETE FROM changed WHERE n = %d LIMIT 1")
                        .formatted(dice.between(0, 3))));
        assertEndsEqualWithoutAFailure();
        String stored = "SELECT n FROM " + database + ".appended";
        assertThat(downstream.column(stored)).isEqualTo(upstream.column(stored));
    }

    /** To take a value that a deleted row still has in a unique index, InnoDB locks the gap before it, at any level. */
    @Test
    void aLaterBatchGivesUpAGapThatAnEarlierOneNeeds() {
        create("CREATE TABLE t (id INT PRIMARY KEY, u INT UNIQUE)", fill("t", ROUNDS, id -> id + "," + 10 * id));
        backlog(round -> List.of(
                "BEGIN",
                "DELETE FROM t WHERE id = " + round,
                "INSERT INTO t VALUES (%d, %d), (%d, %d)"
                        .formatted(1000 + round, 10 * round, 2000 + round, 10 * round + 15),
                "COMMIT"));
        assertEndsEqual();
        assertThat(node.lanes().fallbacks()).isPositive();
    }

    @Test
    void aMissingRowStopsTheNodeRightBeforeItsTransaction() {
        create("CREATE TABLE t (id INT PRIMARY KEY, n INT)", fill("t", ROUNDS, id -> id + ",0"));
        tamper("DELETE FROM t WHERE id = 77");
        backlog(round -> List.of("UPDATE t SET n = 1 WHERE id = " + round));

        assertStops(ErrorCode.ROW_MISSING, "(id=77) of " + database + ".t");
        assertThat(node.lanes().most()).isGreaterThan(1);
        assertThat(downstream.rows("SELECT COUNT(*), MAX(id) FROM " + database + ".t WHERE n = 1"))
                .containsExactly(List.of("77", "76"));
        assertThat(downstream.number("SELECT MAX(id) FROM " + database + ".filler"))
                .isEqualTo(77);

        tamper("INSERT INTO t VALUES (77, 0)");
        assertEndsEqual();
    }

    @Test
    void generatedColumnsAreProvedOnEachLane() {
        String columns = "n INT, ts TIMESTAMP NULL, day DATE AS (DATE(ts)) STORED";
        create("CREATE TABLE keyed (id INT PRIMARY KEY, " + columns + ")", "CREATE TABLE keyless (" + columns + ")");
        backlog(round -> List.of(
                "SET time_zone = " + (round / 20 % 2 == 0 ? "'+00:00'" : "'+02:00'"),
                "INSERT INTO keyed (id, ts) VALUES (" + round + ", '2024-03-01 01:00')",
                "UPDATE keyed SET n = 1, ts = '2024-04-01 01:00' WHERE id = " + (round - 7),
                "INSERT INTO keyless (ts) VALUES ('2024-03-01 01:00')"));
        assertEndsEqualWithoutAFailure();
    }

    @Test
    void ddlMyIsamRowsAndALargeTransactionKeepTheirPlaces() {
        create("CREATE TABLE t (id INT PRIMARY KEY)", "CREATE TABLE loose (n INT) ENGINE = MyISAM");
        backlog(round -> List.of(
                "INSERT INTO t (id) VALUES (" + round + ")",
                switch (round) {
                    case 30 -> "ALTER TABLE t ADD n INT DEFAULT 1";
                    case 50, 110 -> "INSERT INTO loose SELECT COUNT(*) FROM t";
                    case 70 -> "UPDATE t SET n = 2";
                    case 95 -> "TRUNCATE t";
                    default -> "DO 0";
                }));
        assertEndsEqualWithoutAFailure();
    }
}
