package io.drainer.it.filter;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.checkpoint.Position;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Statements that tie a table inside the filter to one outside it, and changes that are left out. */
class CrossingIT extends RulesTest {
    @Test
    void aTableThatWasRenamedOutGoesWhenTheUpstreamDropsItOrNeedsItsName() {
        rules(ignore("~_bak"));
        write(
                "CREATE TABLE owner (id INT PRIMARY KEY)",
                "CREATE TABLE t (id INT PRIMARY KEY, CONSTRAINT owned FOREIGN KEY (id) REFERENCES owner (id))",
                "CREATE VIEW v AS SELECT 1 AS n",
                "INSERT INTO owner VALUES (1)",
                "INSERT INTO t VALUES (1)");
        catchUp();
        write("RENAME TABLE t TO t_bak, v TO v_bak");
        catchUp();
        assertThat(downstreamTables()).containsExactly("owner", "t_bak", "v_bak");

        // Left in place, its key would block the DELETE, and the name of the key the CREATE.
        write(
                "ALTER TABLE t_bak RENAME TO t_bak2",
                "DROP TABLE t_bak2",
                "DROP VIEW v_bak",
                "DELETE FROM owner",
                "CREATE TABLE t (id INT PRIMARY KEY, CONSTRAINT owned FOREIGN KEY (id) REFERENCES owner (id))",
                "CREATE TABLE log (night INT)");
        for (int night = 1; night <= 3; night++) {
            write(
                    "CREATE TABLE fresh LIKE log",
                    "INSERT INTO fresh VALUES (%d)".formatted(night),
                    (night == 1 ? "RENAME TABLE" : "RENAME TABLE log_bak TO log_bak%d,".formatted(night))
                            + " log TO log_bak, fresh TO log");
        }
        write("DROP TABLE log_bak, log_bak2, log_bak3");
        catchUp();

        assertEqualSides();
    }

    @Test
    void whatComesFromOutsideIsCopied() {
        rules(ignore("~^out_"), ignoreEvents("staging", "all dml"));
        write(
                "CREATE TABLE swapped (id INT PRIMARY KEY)",
                "CREATE TABLE back (id INT PRIMARY KEY)",
                "CREATE TABLE child (id INT, FOREIGN KEY (id) REFERENCES back (id))",
                "CREATE TABLE parted (id INT PRIMARY KEY) PARTITION BY HASH (id) PARTITIONS 2");
        catchUp();
        write(
                "CREATE TABLE out_load (id INT PRIMARY KEY, s TEXT)",
                "INSERT INTO out_load VALUES (1, 'a')",
                "RENAME TABLE swapped TO out_old, out_load TO swapped",
                "INSERT INTO swapped VALUES (2, 'b')",
                "RENAME TABLE back TO out_back",
                "INSERT INTO out_back VALUES (3)",
                "ALTER TABLE out_back RENAME TO back",
                "INSERT INTO child VALUES (3)",
                "INSERT INTO out_old VALUES (4)",
                "ALTER TABLE parted EXCHANGE PARTITION p0 WITH TABLE out_old",
                "CREATE TABLE draft LIKE out_old",
                "INSERT INTO draft VALUES (5)",
                "RENAME TABLE draft TO alike",
                "CREATE TABLE staging (id INT)",
                "INSERT INTO staging VALUES (6)",
                "RENAME TABLE staging TO live",
                "DROP TABLE out_old");
        catchUp();

        assertEqualSides();
    }

    @Test
    void aTableOfTheUsersIsNeitherDroppedNorOverwritten() {
        rules(ignore("~^out_"));
        write("CREATE TABLE t (id INT)", "CREATE TABLE out_a (id INT)", "CREATE TABLE out_b (id INT)");
        catchUp();
        tamper("CREATE TABLE out_a SELECT 1 AS id", "CREATE TABLE own SELECT 2 AS id");
        write("DROP TABLE out_a", "RENAME TABLE out_b TO own");

        assertStops(database + ".own", "another table of that name");

        assertThat(downstreamColumn("id", "out_a")).containsExactly("1");
        tamper("RENAME TABLE own TO mine");
        catchUp();
        assertThat(downstreamColumn("id", "mine")).containsExactly("2");
        assertSameRows("own", "own");
    }

    @Test
    void aLateCascadeFromOutsideStopsTheNodeUntilItsParentIsIncluded() {
        rules(ignore("parent"));
        write("CREATE TABLE parent (id INT PRIMARY KEY)", "CREATE TABLE child (id INT PRIMARY KEY)");
        write("INSERT INTO parent VALUES (1), (2)", "INSERT INTO child VALUES (1), (2)");
        catchUp();
        // The key is gone again by the time that the checks run.
        write(
                "SET foreign_key_checks = 0",
                "ALTER TABLE child ADD CONSTRAINT k FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE",
                "SET foreign_key_checks = 1",
                "DELETE FROM parent WHERE id = 1",
                "ALTER TABLE child DROP FOREIGN KEY k");
        if (hidesCascades()) {
            assertStops(database + ".child", "cascades from " + database + ".parent");
        }

        rules();
        catchUp();

        assertEqualSides();
    }

    @Test
    void rowsLargerThanTheHeapPassIfTheFilterTakesNoneOfThem() {
        rules(ignore("~^outside"), ignoreEvents("muted", "all dml"));
        write(
                "CREATE TABLE t (id INT PRIMARY KEY, b LONGBLOB)",
                "CREATE TABLE outside (b LONGBLOB) ENGINE = BLACKHOLE",
                "CREATE TABLE outside_innodb (b LONGBLOB)",
                "CREATE TABLE muted (b LONGBLOB) ENGINE = MyISAM");
        catchUp();
        String huge = "VALUES (REPEAT('x', 40 << 20))";
        write(
                "INSERT INTO outside " + huge,
                "INSERT INTO muted " + huge,
                "SET binlog_transaction_compression = ON",
                "XA START 'huge'",
                "INSERT INTO outside_innodb " + huge,
                "INSERT INTO t VALUES (1, REPEAT('y', 2 << 20))",
                "XA END 'huge'",
                "XA PREPARE 'huge'",
                "XA COMMIT 'huge'",
                "FLUSH BINARY LOGS");

        drainer.jvmOptions("-Xmx36m").catchUp();

        assertSameRows("t", "t");
    }

    @Test
    void aSkippedXaCommitIsSettled() {
        rules();
        write("CREATE TABLE t (id INT PRIMARY KEY)");
        catchUp();
        write(
                "SET binlog_format = STATEMENT",
                "XA START 'skipped'",
                "INSERT INTO t VALUES (1)",
                "XA END 'skipped'",
                "XA PREPARE 'skipped'",
                "XA COMMIT 'skipped'");
        skip(assertStops("STATEMENT_FORMAT"));
        write("INSERT INTO t VALUES (2)");

        assertThat(WiredNode.run(drainer).checkpoint().prepared()).isEmpty();
        assertThat(downstreamColumn("id", "t")).containsExactly("2");
    }

    private boolean hidesCascades() {
        return !upstream.rows("SHOW VARIABLES LIKE 'innodb_native_foreign_keys'")
                .contains(List.of("innodb_native_foreign_keys", "OFF"));
    }

    @Test
    void newListPartitionsDoNotDeleteAHistory() {
        rules(ignoreEvents("t", "delete"));
        write(
                "CREATE TABLE t (id INT PRIMARY KEY) PARTITION BY LIST (id) (PARTITION p VALUES IN (1, 2))",
                "INSERT INTO t VALUES (1), (2)");
        catchUp();
        write(
                "DELETE FROM t WHERE id = 1",
                "ALTER TABLE t REORGANIZE PARTITION p INTO (PARTITION p VALUES IN (2, 3))",
                "INSERT INTO t VALUES (3)");

        Position reorganization = assertStops("would delete the rows that an event filter has kept");
        tamper("ALTER TABLE t REORGANIZE PARTITION p INTO (PARTITION p VALUES IN (1, 2, 3))");
        skip(reorganization);
        catchUp();

        assertThat(downstreamColumn("id", "t")).containsExactly("1", "2", "3");
    }

    @Test
    void aCutOverStopsBeforeItDropsAHistory() {
        rules(ignoreEvents("t", "delete"));
        write("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1), (2)");
        catchUp();
        String cutOver = "RENAME TABLE t TO _t_del, _t_gho TO t";
        write(
                "DELETE FROM t WHERE id = 1",
                "CREATE TABLE _t_gho (id BIGINT PRIMARY KEY)",
                "INSERT INTO _t_gho TABLE t",
                cutOver,
                "DROP TABLE _t_del",
                "INSERT INTO t VALUES (3)");

        Position rename = assertStops("lacks the rows that an event filter has kept");
        tamper("INSERT IGNORE INTO _t_gho TABLE t", cutOver);
        skip(rename);
        catchUp();

        assertThat(downstreamColumn("id", "t")).containsExactly("1", "2", "3");
    }
}
