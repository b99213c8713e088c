package io.drainer.it.exact;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.SqlScript;
import io.drainer.model.error.ErrorCode;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** DDL whose result depends on something that the binlog leaves out. */
final class UnloggedSettingsIT extends LocalNodeTest {
    @Test
    void aTableGetsTheEngineThatItGotUpstream() {
        write(
                "CREATE TABLE p (id INT PRIMARY KEY)",
                "CREATE TABLE IF NOT EXISTS p (id INT)",
                "SET default_storage_engine = MEMORY",
                "CREATE TABLE IF NOT EXISTS kept (id INT, engine INT)",
                "SET default_storage_engine = MyISAM",
                "CREATE TABLE c (p INT, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE)",
                "INSERT INTO p VALUES (1)",
                "INSERT INTO c VALUES (1)",
                "DELETE FROM p",
                "ALTER TABLE c ENGINE = InnoDB");
        write("SET sql_mode = ''", "CREATE TABLE disabled (id INT) ENGINE = FEDERATED");
        assertEndsEqual();
    }

    @Test
    void aTableInheritsTheUpstreamsDefaultWhateverTheDownstreamsDatabaseHas() {
        String older = database + "_older";
        upstream.execute("CREATE DATABASE " + older + " COLLATE greek_bin");
        downstream.execute("CREATE DATABASE " + older);
        try (LocalNode later = new LocalNode(upstream, downstream, older)) {
            upstream.execute(
                    "USE " + older,
                    "CREATE VIEW v AS SELECT 1",
                    "CREATE TABLE t (s VARCHAR(3) PRIMARY KEY)",
                    "INSERT INTO t VALUES ('λ'), ('Λ')");
            later.catchUp();
        }
        assertThat(Comparison.differences(upstream, downstream, older))
                .singleElement()
                .asString()
                .startsWith("database ");
    }

    @Test
    void anAlterComputesUnderTheUpstreamsGlobals() {
        upstream.execute("SET GLOBAL div_precision_increment = 9, GLOBAL default_week_format = 3");
        try {
            write(
                    "CREATE TABLE t (n INT PRIMARY KEY, d DATE)",
                    "INSERT INTO t VALUES (1, '2021-01-01')",
                    "ALTER TABLE t ADD third DECIMAL(30, 20) DEFAULT (n / 3 / 7), ADD w INT DEFAULT (WEEK(d))");
            assertEndsEqual();
        } finally {
            upstream.execute("SET GLOBAL div_precision_increment = DEFAULT, GLOBAL default_week_format = DEFAULT");
        }
    }

    @Test
    void aDefinitionThatTheServerWroteIsToldFromAClientsThatLooksLikeIt() {
        String script = """
                USE %s;
                SET NAMES latin1;
                CREATE TEMPORARY TABLE x (e ENUM('fermé') COMMENT 'a\\\\b');
                CREATE TABLE `café` LIKE x;
                CREATE TABLE `replayed` (
                  `e` enum('fermÃ©') DEFAULT NULL
                );
                CREATE TABLE `typed` (
                  `e` enum('fermé') DEFAULT NULL
                );
                SET sql_generate_invisible_primary_key = ON;
                CREATE TABLE was (e ENUM('fermé'));
                RENAME TABLE was TO renamed;
                SET NAMES utf8mb4, sql_mode = 'NO_BACKSLASH_ESCAPES';
                CREATE TABLE slashed LIKE x;
                CREATE TABLE `plain` (
                  `e` enum('a\\\\b') NOT NULL,
                  PRIMARY KEY (`e`)
                );
                """;
        SqlScript.of("latin1", script.formatted(database).getBytes(ISO_8859_1)).run(upstream);
        assertEndsEqual();
    }

    @Test
    void rowsThatAnAlterFillsByChanceAreCopiedAgain(@TempDir Path folder) {
        for (var server : List.of(upstream, downstream)) {
            server.execute(
                    "CREATE DATABASE IF NOT EXISTS " + database + " COLLATE utf8mb4_0900_ai_ci",
                    "USE " + database,
                    "CREATE TABLE numbered (who CHAR(3))",
                    "INSERT INTO numbered VALUES " + (server == upstream ? "('ann'), ('bob')" : "('bob'), ('ann')"));
        }
        try (Drainer wired = Drainer.of(folder, database, upstream, downstream)
                .replicate(database)
                .startFromNow()) {
            write(
                    "CREATE TABLE filled (id INT PRIMARY KEY)",
                    "INSERT INTO filled VALUES (1)",
                    "SET pseudo_thread_id = 4711",
                    "ALTER TABLE filled ADD session BIGINT DEFAULT (CONNECTION_ID())",
                    "ALTER TABLE numbered ADD id SERIAL",
                    "DELETE FROM numbered WHERE who = 'ann'");
            WiredNode.catchUp(wired);
            assertThat(Comparison.differences(upstream, downstream, database)).isEmpty();
        }
    }

    @Test
    void withoutACopyTheyStopTheNodeBeforeTheAlter() {
        write("CREATE TABLE t (n INT)", "INSERT INTO t VALUES (1), (2)", "ALTER TABLE t ADD id SERIAL");
        assertStops(ErrorCode.UNSUPPORTED_CHANGE, "AUTO_INCREMENT");
        assertThat(downstream.column("SHOW COLUMNS FROM " + database + ".t")).containsExactly("n");
    }
}
