package io.drainer.it.exact;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.app.WiredNode;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** DDL between a server that ignores the letter case of names and one that does not, in both directions. */
final class LetterCaseIT {
    private static MySqlServer folding;

    private final MySqlServer exact = SharedServers.upstream();
    private final String database = SharedServers.uniqueName("cased");

    @BeforeAll
    static void start() {
        folding = MySqlServer.builder()
                .withoutTls()
                .throwaway()
                .options("--lower-case-table-names=1")
                .start();
    }

    @AfterAll
    static void stop() {
        folding.close();
    }

    /** {@code $db} and {@code $DB} stand for the test's database in small letters and in capitals. */
    private void run(MySqlServer server, String script) {
        server.execute(script.replace("$db", database)
                .replace("$DB", database.toUpperCase(Locale.ROOT))
                .split(";\\s*"));
    }

    @Test
    void capitalsFromAnUpstreamThatIgnoresThemFindTheirTables() {
        try (LocalNode node = new LocalNode(folding, exact, database)) {
            run(folding, """
                    CREATE DATABASE $DB; ALTER DATABASE $DB COLLATE utf8mb4_bin; USE $DB;
                    CREATE TABLE Ports (id INT PRIMARY KEY, CHECK (PORTS.id > 0));
                    CREATE TABLE $DB.`Ships` (id INT PRIMARY KEY, port INT, FOREIGN KEY (port) REFERENCES PORTS (id));
                    CREATE TABLE Écluse LIKE $DB.portS; CREATE INDEX i ON ÉCLUSE (id); DROP INDEX i ON Écluse;
                    INSERT INTO Ports VALUES (1); INSERT INTO Écluse VALUES (1); TRUNCATE ÉCLUSE;
                    ALTER TABLE PORTS ADD berths INT, RENAME TO Harbours; RENAME TABLE HARBOURS TO Via, VIA TO $DB.Ports;
                    CREATE TABLE Parts (a INT) PARTITION BY HASH (a) PARTITIONS 1; CREATE TABLE Spare (a INT);
                    ALTER TABLE PARTS EXCHANGE PARTITION p0 WITH TABLE SPARE; DROP TABLE SPARE;
                    CREATE TABLE Week (a INT) ENGINE=MyISAM; CREATE TABLE Year (a INT) ENGINE=MERGE UNION=(WEEK);
                    CREATE VIEW Gone AS SELECT 1; DROP VIEW GONE;
                    INSERT INTO Ships VALUES (7, 1)""");
            node.catchUp();
            assertThat(Comparison.differences(folding, exact, database)).isEmpty();

            run(folding, """
                    USE $db;
                    CREATE FUNCTION $DB.Fleet() RETURNS INT READS SQL DATA RETURN (SELECT COUNT(LATER.id) FROM $DB.Later);
                    CREATE TABLE later (id INT);
                    CREATE VIEW Moored AS WITH Busy AS (SELECT port FROM SHIPS)
                      SELECT s.id + $DB.PORTS.id + D.one + BUSY.port + $DB.fleet() AS Ports
                      FROM Ships S JOIN Ports ON ports.id = S.port, (SELECT 1 AS one) d, busy""");
            node.catchUp();
            assertThat(exact.column("SELECT Ports FROM " + database + ".moored"))
                    .containsExactly("10");
        }
    }

    @Test
    void aCopyLeavesTheUpstreamsSpellingsForLaterDdl(@TempDir Path folder) {
        run(exact, """
                CREATE DATABASE $DB COLLATE utf8mb4_bin; USE $DB; CREATE PROCEDURE sing() DO 1;
                ALTER DATABASE $DB COLLATE utf8mb4_0900_ai_ci; CREATE TABLE Kept (id INT);
                CREATE TABLE Songs (n INT DEFAULT 1); ALTER TABLE Songs ALTER n DROP DEFAULT""");
        run(folding, "CREATE DATABASE $db; CREATE TABLE $db.kept (id INT)");
        try (Drainer node = Drainer.of(folder, database, exact, folding).replicate(database.toUpperCase(Locale.ROOT))) {
            WiredNode.catchUp(node);
            run(exact, "USE $DB; ALTER DATABASE $DB COLLATE utf8mb4_bin; ALTER TABLE Songs ADD m INT; DROP TABLE Kept");
            WiredNode.catchUp(node);
        }
        assertThat(folding.column("SHOW TABLES FROM " + database)).containsExactly("songs");
    }

    @Test
    void droppingATwinThatNeverExistedDropsNothing() {
        String older = "CREATE DATABASE $db; CREATE TABLE $db.Older (id INT)";
        run(exact, older);
        run(folding, older);
        try (LocalNode node = new LocalNode(exact, folding, database, database.toUpperCase(Locale.ROOT))) {
            run(exact, """
                    USE $db; CREATE TABLE Songs (id INT); CREATE TABLE Notes (id INT) ENGINE=MyISAM; CREATE TABLE spare (id INT);
                    CREATE VIEW Loud AS SELECT 1; CREATE PROCEDURE sing() DO 1;
                    DROP TABLE IF EXISTS songs, spare; DROP TABLE IF EXISTS notes; DROP TABLE IF EXISTS older;
                    DROP VIEW IF EXISTS loud; DROP PROCEDURE IF EXISTS $DB.sing; DROP DATABASE IF EXISTS $DB""");
            node.catchUp();
            assertThat(folding.column("SHOW TABLES FROM " + database))
                    .containsExactly("loud", "notes", "older", "songs");
            run(folding, "CALL $db.sing()");

            run(exact, """
                    USE $db; RENAME TABLE Songs TO SONGS; DROP TABLE IF EXISTS Songs; INSERT INTO SONGS VALUES (1);
                    DROP TABLE IF EXISTS Notes; CREATE TABLE notes (id INT) ENGINE=MyISAM; DROP TABLE IF EXISTS notes;
                    DROP TABLE IF EXISTS Older; DROP VIEW IF EXISTS Loud; DROP PROCEDURE IF EXISTS sing""");
            node.catchUp();
            assertThat(folding.column("SHOW TABLES FROM " + database)).containsExactly("songs");
            assertThat(folding.column("SHOW PROCEDURE STATUS WHERE Db = ?", database))
                    .isEmpty();

            run(exact, "USE $db; ALTER TABLE SONGS ENGINE=MyISAM; DROP DATABASE IF EXISTS $db");
            node.catchUp();
            assertThat(folding.column("SHOW DATABASES")).doesNotContain(database);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TABLE IF NOT EXISTS songs (id INT)",
                "CREATE OR REPLACE VIEW loud AS SELECT 2",
                "CREATE DATABASE $DB"
            })
    void creatingATwinStopsTheNode(String twin) {
        try (LocalNode node = new LocalNode(exact, folding, database, database.toUpperCase(Locale.ROOT))) {
            run(
                    exact,
                    "CREATE DATABASE $db; USE $db; CREATE TABLE Songs (id INT); CREATE VIEW Loud AS SELECT 1;" + twin);
            assertThatThrownBy(node::catchUp).hasMessageContainingAll("UNSUPPORTED_CHANGE", "ignores letter case");
        }
    }
}
