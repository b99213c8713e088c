package io.drainer.it.pairs;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The statements that only MariaDB has, and that replicate to every downstream. */
abstract class MariaDbDdlTest extends PairTest {
    MariaDbDdlTest(Pair pair) {
        super(pair);
    }

    @Test
    void statementsKeepTheirMeaning() {
        write(
                "CREATE TABLE old (id INT)",
                "CREATE OR REPLACE DATABASE " + database + " CHARSET utf8mb4",
                "USE " + database,
                "CREATE TABLE t (a INT)",
                "INSERT INTO t VALUES (1)",
                "CREATE OR REPLACE TABLE t (id INT PRIMARY KEY /*M!100100 , m INT */ /*!100100 , n INT */ /*!80000 , x INT */)",
                "INSERT INTO t VALUES (1, 1, 10), (2, 2, 20)",
                "CREATE OR REPLACE TABLE selected SELECT * FROM t",
                "CREATE OR REPLACE TABLE selected SELECT id FROM t",
                "CREATE INDEX i ON t (m)",
                "CREATE OR REPLACE UNIQUE INDEX i ON t (n) WAIT 5",
                """
                CREATE TABLE child (a INT REFERENCES t (id) ON DELETE CASCADE, b INT CONSTRAINT named REFERENCES t (id),
                  c INT, FOREIGN KEY also (c) REFERENCES t (id), at DATETIME(1))""",
                "CREATE TABLE namesake (n INT REFERENCES t ON DELETE CASCADE)",
                "INSERT INTO namesake VALUES (10), (20)",
                "ALTER TABLE child DROP FOREIGN KEY named, DROP FOREIGN KEY also",
                "INSERT INTO child VALUES (1, 1, 1, NULL), (2, 2, 2, '2020-01-01 00:00:00.9')",
                "DELETE FROM t WHERE id = 1",
                "SET STATEMENT lock_wait_timeout = 9, sql_mode = '' FOR ALTER TABLE child MODIFY at DATETIME",
                "SET STATEMENT default_storage_engine = MyISAM FOR CREATE TABLE loose (id INT)",
                "RENAME TABLE IF EXISTS missing TO nowhere, loose NOWAIT TO moved",
                "SET STATEMENT sql_if_exists = ON FOR RENAME TABLE missing TO nowhere",
                "CREATE PROCEDURE p() SELECT 1",
                "CREATE OR REPLACE PROCEDURE p() SELECT 2",
                "CREATE OR REPLACE EVENT e ON SCHEDULE EVERY 1 DAY DO DO 1",
                "CREATE OR REPLACE EVENT e ON SCHEDULE EVERY 2 DAY DO DO 1",
                "SET explicit_defaults_for_timestamp = OFF, sql_mode = ''",
                "CREATE TABLE stamped (at TIMESTAMP) ENGINE = BLACKHOLE",
                "INSERT INTO stamped VALUES (NULL)",
                "SET NAMES latin1",
                "CREATE VIEW `vé` AS SELECT 1",
                "CREATE PROCEDURE `pé`() COMMENT 'é' SELECT 1",
                "CREATE OR REPLACE TABLE `té` SELECT 1 AS `é`",
                "CREATE TABLE inherits (s TEXT) CHARSET DEFAULT",
                "CREATE TABLE converted (s TEXT) CHARSET greek",
                "SET collation_server = latin2_bin",
                "ALTER DATABASE " + database + " CHARSET DEFAULT",
                "USE mysql",
                "ALTER TABLE %s.converted CONVERT TO CHARSET DEFAULT".formatted(database),
                "USE " + database,
                "CREATE TABLE a (id INT)",
                "CREATE TABLE b (id INT)",
                "CREATE TABLE c (id INT)");
        failUpstream("DROP TABLE missing, a");
        failUpstream("CREATE OR REPLACE TABLE b (id INT, id INT)");
        failUpstream("CREATE OR REPLACE TABLE c (id INT PRIMARY KEY) SELECT 1 AS id UNION ALL SELECT 1");

        assertEndsEqual();
        String routines = "SELECT CONCAT(routine_comment, routine_definition) FROM information_schema.routines"
                + " WHERE routine_schema = ? ORDER BY routine_name";
        assertThat(downstream.column(routines, database)).isEqualTo(upstream.column(routines, database));
        assertThat(downstream.column(
                        "SELECT CONCAT(status, interval_value) FROM information_schema.events WHERE event_schema = ?",
                        database))
                .containsExactly("DISABLED2");
    }
}
