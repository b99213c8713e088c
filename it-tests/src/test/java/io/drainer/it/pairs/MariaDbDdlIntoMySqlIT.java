package io.drainer.it.pairs;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

final class MariaDbDdlIntoMySqlIT extends MariaDbDdlTest {
    MariaDbDdlIntoMySqlIT() {
        super(Pair.MARIADB_TO_MYSQL);
    }

    @Test
    void systemVersioningStopsTheNodeUntilTheTableIsLeftOut() {
        write(
                "CREATE TABLE t (id INT) WITH SYSTEM VERSIONING",
                "INSERT INTO t VALUES (1)",
                "DELETE FROM t",
                "DROP TABLE t");

        assertStops(database + ".t system versioning");
        drainer.append("[[syncer.ignore-table]]\ndb-name = '%s'\ntbl-name = 't'".formatted(database));
        assertEndsEqual();
    }

    @Test
    @Tag("long")
    void oraclesGrammarStopsTheNode() {
        write("SET sql_mode = ORACLE", "CREATE TABLE t (d DATE)", "INSERT INTO t VALUES ('2020-01-02 03:04:05')");

        assertStopsAndSkip("sql_mode ORACLE");
        tamper("CREATE TABLE t (d DATETIME) CHARSET utf8mb4");
        assertEndsEqual();
    }
}
