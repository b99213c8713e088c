package io.drainer.it.pairs;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** MySQL 8's statements on a server with other settings, modes and privileges. */
abstract class MySqlDdlTest extends PairTest {
    MySqlDdlTest(Pair pair) {
        super(pair);
    }

    @Test
    void statementsKeepTheirMeaning() {
        write(
                "CREATE TABLE t (id INT PRIMARY KEY /*M! , never INT */ /*!80000 , n INT */, a TIMESTAMP, b DATETIME(1))",
                "CREATE TABLE keyed (at TIMESTAMP DEFAULT CURRENT_TIMESTAMP, PRIMARY KEY (at))",
                "INSERT INTO t VALUES (1, 1, NULL, '2020-01-01 00:00:00.9')",
                "ALTER TABLE t MODIFY b DATETIME",
                "SET timestamp = 1000000000.5",
                "ALTER TABLE t ADD c TIMESTAMP(1) DEFAULT NOW(1)",
                "CREATE TABLE u LIKE t",
                "RENAME TABLE t TO old, u TO t",
                "CREATE VIEW v AS SELECT id, n FROM old GROUP BY id",
                "CREATE EVENT e ON SCHEDULE EVERY 1 DAY DO DO 1");

        assertEndsEqual();
        assertThat(downstream.column("SELECT status FROM information_schema.events WHERE event_schema = ?", database))
                .containsExactly("DISABLED");
        assertThat(downstream.column(
                        "SELECT security_type FROM information_schema.views WHERE table_schema = ?", database))
                .containsExactly("INVOKER");
    }

    @Test
    @Tag("long")
    void aViewIsDefinedOverObjectsWhoseDefinerHasNoAccount() {
        String definer = SharedServers.uniqueName("app");
        upstream.execute("CREATE USER " + definer, "GRANT ALL ON %s.* TO %s".formatted(database, definer));
        drainer.set("syncer.to.user", MySqlServer.USER).set("syncer.to.password", "");
        write(
                "CREATE TABLE t (a INT)",
                "CREATE DEFINER = %s FUNCTION f() RETURNS INT NO SQL RETURN 1".formatted(definer),
                "CREATE DEFINER = %s VIEW u AS SELECT a, f() AS b FROM t".formatted(definer),
                "CREATE DEFINER = %s VIEW v AS SELECT * FROM u".formatted(definer),
                "CREATE DEFINER = %s VIEW w AS SELECT * FROM v".formatted(definer));

        assertEndsEqual();
        String rights = """
                SELECT CONCAT(definer, security_type) FROM information_schema.views WHERE table_schema = ?
                UNION ALL SELECT CONCAT(definer, security_type) FROM information_schema.routines WHERE routine_schema = ?""";
        assertThat(downstream.column(rights, database, database)).hasSize(4).containsOnly(definer + "@%DEFINER");
    }
}
