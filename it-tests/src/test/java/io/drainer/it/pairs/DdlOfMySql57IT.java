package io.drainer.it.pairs;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What MySQL 5.7 means by a statement, and what it logs because its DDL is not atomic. */
final class DdlOfMySql57IT extends PairTest {
    DdlOfMySql57IT() {
        super(Pair.MYSQL_5_7_TO_MYSQL);
    }

    @Test
    void statementsKeepTheirMeaning() {
        write(
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                """
                CREATE TABLE t (id INT CHECK (id > 0), p INT REFERENCES parent (id) ON DELETE CASCADE, changed TIMESTAMP,
                  name VARCHAR(9) UNIQUE, CONSTRAINT small CHECK (p < 0), PRIMARY KEY (id DESC)) CHARSET utf8mb4""",
                "ALTER TABLE t ADD CHECK (id > 5)",
                "INSERT INTO parent VALUES (1)",
                // The default collation of MySQL 8 takes these two for one.
                "INSERT INTO t (id, p, name) VALUES (-1, 1, 'ss'), (-2, 1, 'ß')",
                "DELETE FROM parent",
                "SET explicit_defaults_for_timestamp = ON",
                "CREATE TABLE plain (id INT PRIMARY KEY, at TIMESTAMP NOT NULL)",
                "ALTER TABLE plain ADD n INT",
                "SET default_storage_engine = MyISAM",
                "CREATE TABLE loose (p INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE)",
                "CREATE TEMPORARY TABLE parent (`é` INT) ENGINE = InnoDB",
                "SET NAMES latin1",
                "CREATE TABLE model LIKE parent",
                "DROP TABLE parent",
                "CREATE TABLE gone (id INT)",
                "CREATE VIEW v AS SELECT 1");
        failUpstream("DROP TABLE missing, gone");
        failUpstream("DROP VIEW v, missing");
        upstream.execute("CREATE USER " + database);
        failUpstream("DROP USER missing, " + database);

        assertEndsEqual();
        assertThat(downstreamDefinition("plain")).doesNotContain("ON UPDATE");
        assertThat(downstreamDefinition("t")).doesNotContain("CHECK", "DESC").contains("utf8mb4_general_ci");
    }

    @Test
    @Tag("long")
    void aDropThatAForeignKeyHasStoppedHalfWayStopsTheNode() {
        write(
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "CREATE TABLE child (p INT, FOREIGN KEY (p) REFERENCES parent (id))",
                "CREATE TABLE other (id INT)");
        failUpstream("DROP TABLE other, parent");

        assertStopsAndSkip("failed upstream with error");
        tamper("DROP TABLE other");
        assertEndsEqual();
    }
}
