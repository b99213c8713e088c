package io.drainer.it.exact;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.model.error.ErrorCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Engines that cannot roll back, hold no rows of their own, or keep them in a way of their own. */
final class EnginesIT extends LocalNodeTest {
    @ParameterizedTest(name = "{0} rows to a batch")
    @ValueSource(ints = {1, 10_000})
    void aTransactionThatCannotRollBackGoesOnAtTheRowThatStoppedIt(int batchRows) {
        node.batchRows(batchRows);
        write(
                "CREATE TABLE keyed (id INT PRIMARY KEY)",
                "CREATE TABLE keyless (id INT)",
                "CREATE TABLE undone (id INT)");
        node.catchUp();
        tamper(
                "ALTER TABLE keyed ENGINE = MyISAM",
                "ALTER TABLE keyless ENGINE = MyISAM",
                "INSERT INTO keyed VALUES (2), (4)");
        write(
                "BEGIN",
                // In a slice of its own, this row would come first, which enforce_gtid_consistency does not allow.
                batchRows > 1 ? "INSERT INTO undone VALUES (1)" : "DO 0",
                "INSERT INTO keyless VALUES (1)",
                "INSERT INTO keyed VALUES (1), (2), (3)",
                "INSERT INTO keyless VALUES (2)",
                "INSERT INTO keyed VALUES (4)",
                "INSERT INTO undone VALUES (2)",
                "COMMIT");

        assertStops(ErrorCode.ROW_DUPLICATE, "(id=2)");
        assertStops(ErrorCode.ROW_DUPLICATE, "(id=2)");
        tamper("DELETE FROM keyed WHERE id = 2");
        assertStops(ErrorCode.ROW_DUPLICATE, "(id=4)");
        tamper(
                "DELETE FROM keyed WHERE id = 4",
                "ALTER TABLE keyed ENGINE = InnoDB",
                "ALTER TABLE keyless ENGINE = InnoDB");
        assertEndsEqual();
    }

    @Test
    void aRefusedKeylessRowLeavesNothingInDoubt() {
        write("CREATE TABLE t (n INT) ENGINE = MyISAM");
        node.catchUp();
        tamper("ALTER TABLE t ADD CONSTRAINT small CHECK (n < 2)");
        write("INSERT INTO t VALUES (1), (1), (2), (1)", "INSERT INTO t VALUES (1)");

        assertStops(ErrorCode.SERVER_REJECTED, "(n=2)");
        tamper("ALTER TABLE t DROP CHECK small");
        assertEndsEqual();
    }

    @Test
    void aValueThatACsvTableManglesStopsTheNode() {
        write("CREATE TABLE t (s VARCHAR(9) NOT NULL) ENGINE = CSV");
        node.catchUp();
        tamper("ALTER TABLE t MODIFY s VARCHAR(9) CHARSET latin1 NOT NULL");
        write("INSERT INTO t VALUES ('订')");

        assertStops(ErrorCode.UNSUPPORTED_CHANGE, database + ".t", "other values");
    }

    private void createMergeOfTwinKeys() {
        write(
                "CREATE TABLE old (id INT PRIMARY KEY, n INT) ENGINE = MyISAM",
                "CREATE TABLE young LIKE old",
                "CREATE TABLE whole (id INT PRIMARY KEY, n INT) ENGINE = MERGE UNION = (old, young) INSERT_METHOD = LAST",
                "INSERT INTO old VALUES (1, 1), (2, 1), (3, 1)",
                "INSERT INTO whole VALUES (1, 2), (2, 2), (3, 2)");
    }

    @ParameterizedTest(name = "safe-mode = {0}")
    @ValueSource(booleans = {false, true})
    void aMergeTableChangesTheMemberThatHoldsTheRow(boolean safeMode) {
        if (safeMode) {
            node.safeMode();
        }
        createMergeOfTwinKeys();
        write("UPDATE whole SET n = n + 10 WHERE id + 0 = 1", "DELETE FROM whole WHERE id + n = 4 AND n = 2");
        assertEndsEqual();
    }

    @Test
    void aKeyThatTwoMembersHoldStopsTheNodeIfNothingElseIsLogged() {
        createMergeOfTwinKeys();
        write("SET binlog_row_image = MINIMAL", "DELETE FROM whole WHERE n = 2");

        assertStops(ErrorCode.ROW_DUPLICATE, "more than once");
        assertThat(downstream.number("SELECT COUNT(*) FROM " + database + ".whole"))
                .isEqualTo(6);
    }

    @ParameterizedTest(name = "safe-mode = {0}")
    @ValueSource(booleans = {false, true})
    void theOtherEnginesTakeWhatTheUpstreamsDid(boolean safeMode) {
        if (safeMode) {
            node.safeMode();
        }
        write(
                "CREATE TABLE archived (id INT AUTO_INCREMENT PRIMARY KEY, b BLOB) ENGINE = ARCHIVE",
                "CREATE TABLE void (id INT PRIMARY KEY, e ENUM('a')) ENGINE = BLACKHOLE",
                "CREATE TABLE sheet (id INT NOT NULL, s VARCHAR(9) NOT NULL, f FLOAT NOT NULL) ENGINE = CSV",
                "CREATE TABLE heap (id INT PRIMARY KEY, s VARCHAR(9), UNIQUE (s)) ENGINE = MEMORY",
                "INSERT INTO archived (b) VALUES (NULL), ('a'), ('a')",
                "INSERT IGNORE INTO void VALUES (1, 'a'), (1, 'no member')",
                "INSERT INTO sheet VALUES (1, 'a,\"b', 1.2345678), (2, '', 0), (2, '', 0)",
                "UPDATE sheet SET id = 3 WHERE id = 1",
                "DELETE FROM sheet WHERE id = 2 LIMIT 1",
                "INSERT INTO heap VALUES (1, 'a'), (2, 'b')",
                "REPLACE INTO heap VALUES (1, 'B')");
        assertEndsEqual();
    }
}
