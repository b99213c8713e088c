package io.drainer.it.pairs;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.engine.node.Outcome;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.mysql.adapt.Adaptation;
import io.drainer.mysql.adapt.DdlAdapter;
import io.drainer.mysql.adapt.Loss;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.ddl.UpstreamMeaning;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Session;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Collations that a downstream lacks. MySQL 5.7 lacks those of MySQL 8, and MySQL 8 those of MariaDB, in every release. */
class CollationsIT {
    private static final MySqlServer OLD = SharedServers.downstream(ServerKind.MYSQL_5_7);
    private static final String CHOSEN = "utf8mb4_unicode_520_ci";

    @BeforeAll
    static void createTablesAsANodeWould() {
        OLD.execute(
                "CREATE DATABASE mapped COLLATE " + CHOSEN,
                "CREATE TABLE mapped.t (id INT PRIMARY KEY, a VARCHAR(9), own VARCHAR(9) COLLATE utf8mb4_bin UNIQUE)",
                "CREATE TABLE mapped.chosen (a VARCHAR(9) PRIMARY KEY)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CREATE TABLE n (a VARCHAR(9), b TEXT, KEY (a)) COLLATE utf8mb4_0900_ai_ci                         |
            CREATE TABLE n (id INT PRIMARY KEY, e ENUM('x') UNIQUE, b VARBINARY(9) UNIQUE)                    |
            CREATE TABLE n (a CHAR(9) COLLATE utf8mb4_bin PRIMARY KEY, b CHAR(9) CHARSET latin1 UNIQUE)       |
            CREATE TABLE n (a CHAR(9) PRIMARY KEY) COLLATE utf8mb4_unicode_520_ci                             |
            CREATE TABLE n (a CHAR(9) PRIMARY KEY)                                                            | a
            CREATE TABLE n (a CHAR(9) COLLATE 'UTF8MB4_0900_AI_CI' UNIQUE) CHARSET latin1                     | a
            CREATE TABLE n (A CHAR(9), b TEXT, c CHAR(1), CONSTRAINT u UNIQUE (a, `B`(3)))                    | a, b
            CREATE TABLE n (p CHAR(9), a CHAR(9), FOREIGN KEY (p) REFERENCES t (a))                           | p
            CREATE TABLE n (a CHAR(9)) PARTITION BY RANGE COLUMNS (a) (PARTITION p VALUES LESS THAN ('m'))    | a
            ALTER TABLE t ADD b VARCHAR(9), ADD INDEX (a), MODIFY a VARCHAR(20)                               |
            ALTER TABLE t ALTER own SET DEFAULT 'x', DROP PRIMARY KEY                                         |
            ALTER TABLE t ADD UNIQUE (a)                                                                      | a
            ALTER TABLE t ADD b VARCHAR(9) UNIQUE                                                             | b
            ALTER TABLE t CHANGE own other VARCHAR(9)                                                         | other
            ALTER TABLE t CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_ai_ci                         | own
            CREATE TABLE n (a VARCHARACTER(9) UNIQUE, b CHAR(9) BINARY UNIQUE, c CHAR(9) REFERENCES t (a))    | a
            ALTER TABLE t RENAME COLUMN a TO own, RENAME COLUMN own TO a                                      |
            ALTER TABLE t RENAME COLUMN a TO own, RENAME COLUMN own TO a, ADD UNIQUE (own)                    | own
            ALTER TABLE t CONVERT TO CHARACTER SET DEFAULT                                                    | own
            ALTER TABLE t MODIFY id CHAR(9)                                                                   | id
            ALTER TABLE chosen CHANGE a b VARCHAR(20)                                                         |
            CREATE UNIQUE INDEX u ON t (a)                                                                    | a
            """)
    void onlyAComparedColumnNeedsTheUsersChoice(String statement, String columns) {
        Adaptation unaided = adapt(OLD, "8.4.2", statement, Map.of());
        Adaptation aided = adapt(OLD, "8.4.2", statement, Map.of("utf8mb4_0900_ai_ci", CHOSEN));

        assertThat(unaided.losses().stream()
                        .filter(Loss::stops)
                        .map(loss -> loss.problem().replaceFirst("has (.*) in a unique key.*", "$1")))
                .containsExactly(columns == null ? new String[0] : new String[] {columns});
        assertThat(aided.losses()).isEmpty();
        assertThat(Statements.text(aided.statement())).doesNotContain("0900");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a CHAR(9) COLLATE utf8mb4_nopad_bin PRIMARY KEY | utf8mb4_0900_bin       | false
            a CHAR(9) COLLATE uca1400_as_cs                 | utf8mb4_0900_as_cs     | false
            a CHAR(9) CHARSET utf16 COLLATE uca1400_ai_ci   | utf16_unicode_520_ci   | false
            a NCHAR(9) COLLATE utf8mb3_uca1400_ai_ci UNIQUE | utf8mb3_unicode_520_ci | true
            a CHAR(9) COLLATE utf8mb3_uca1400_ai_ci         | utf8mb3_unicode_520_ci | false
            a CHAR(9) COLLATE utf8mb4_uca1400_ai_ci UNIQUE  | utf8mb4_0900_ai_ci     | true
            a CHAR(9) COLLATE utf8mb4_uca1400_czech_ai_ci   | czech                  | true
            """)
    void mariaDbsCollationsGetTheirNearest(String column, String expected, boolean stops) {
        Adaptation adapted =
                adapt(SharedServers.downstream(), "11.8.2-MariaDB", "CREATE TABLE n (" + column + ")", Map.of());

        assertThat(Statements.text(adapted.statement())).contains(expected);
        assertThat(adapted.stops()).isEqualTo(stops);
    }

    @Test
    void aChoiceThatTheDownstreamLacksTooIsNamed() {
        Adaptation adapted = adapt(
                OLD,
                "8.4.2",
                "CREATE TABLE n (a TEXT COLLATE utf8mb4_0900_as_cs)",
                Map.of("utf8mb4_0900_as_cs", "utf8mb4_typo"));

        assertThat(adapted.losses())
                .filteredOn(Loss::stops)
                .singleElement()
                .asString()
                .contains("lacks utf8mb4_typo too");
    }

    @Test
    void aColumnThatHasAnotherStandInThanTheChosenOneIsNotTakenForChosen() {
        Adaptation adapted = adapt(
                OLD,
                "8.4.2",
                "ALTER TABLE t ADD UNIQUE (a)",
                Map.of("utf8mb4_0900_ai_ci", "utf8mb4_bin", "utf8mb4_0900_as_ci", CHOSEN));

        assertThat(adapted.losses())
                .filteredOn(Loss::stops)
                .singleElement()
                .asString()
                .contains("utf8mb4_0900_ai_ci = \"" + CHOSEN + "\"");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE PROCEDURE p () ANALYZE TABLE t UPDATE HISTOGRAM ON a MANUAL UPDATE",
                "CREATE PROCEDURE p () SELECT a FROM t TABLESAMPLE SYSTEM (1)",
                "CREATE PROCEDURE p () SELECT @collate FROM t",
                "CREATE FUNCTION f () RETURNS INT LANGUAGE JAVASCRIPT AS $$ return 1 // don't collate it $$"
            })
    void betweenLikeServersAStatementStaysAsItIs(String statement) {
        Adaptation adapted = adapt(SharedServers.downstream(ServerKind.MYSQL), "8.4.2", statement, Map.of());

        assertThat(adapted.losses()).isEmpty();
        assertThat(Statements.text(adapted.statement())).isEqualTo(statement);
    }

    @Test
    void aColumnThatIsComputedWithARegularExpressionIsWarnedOf() {
        String statement = "CREATE TABLE n (a TEXT, one BOOL AS (regexp_like(a, '^.$')) STORED)";

        assertThat(adapt(OLD, "8.4.2", statement, Map.of()).losses())
                .singleElement()
                .asString()
                .contains("computes one with a regular expression", "stops=false");
    }

    private static Adaptation adapt(MySqlServer server, String writer, String text, Map<String, String> configured) {
        try (Session session = Session.open("downstream", server.endpoint())) {
            return new DdlAdapter(session, configured)
                    .adapt(UpstreamMeaning.explicit(Statements.printed(text, "mapped", ""), Flavour.of(writer)));
        }
    }

    @Test
    void aNodeStopsAtAKeyAndGoesOnWithTheLineThatItSuggests(@TempDir Path folder) {
        MySqlServer upstream = SharedServers.upstream();
        try (Drainer node = Drainer.of(folder, "collations", upstream, OLD)
                .replicate("shop")
                .startFromNow()) {
            upstream.execute(
                    "CREATE DATABASE shop",
                    "CREATE TABLE shop.users (id INT PRIMARY KEY, mail VARCHAR(80), note TEXT CHARSET utf8mb4)",
                    "INSERT INTO shop.users VALUES (1, 'Ann@example.com', 'é')");
            WiredNode.catchUp(node);
            upstream.execute(
                    "ALTER TABLE shop.users ADD UNIQUE (mail)",
                    "INSERT INTO shop.users VALUES (2, 'bo@example.com', NULL)");

            assertThat(WiredNode.run(node))
                    .isInstanceOf(Outcome.Stopped.class)
                    .asString()
                    .contains("has mail in a unique key", "utf8mb4_0900_ai_ci = \"" + CHOSEN + "\"");
            assertThat(OLD.column("SELECT id FROM shop.users WHERE mail = 'ann@example.com'"))
                    .containsExactly("1");

            WiredNode.catchUp(node.set("syncer.collations.UTF8MB4_0900_ai_ci", CHOSEN));
            assertThat(Comparison.differences(upstream, OLD, "shop")).isEmpty();
            assertThat(
                            OLD.column(
                                    "SELECT DISTINCT collation_name FROM information_schema.columns WHERE table_schema = 'shop' AND collation_name IS NOT NULL"))
                    .containsExactly(CHOSEN);
        }
    }

    @Test
    @Tag("long")
    void aKeyIsJudgedByTheDefaultThatItsDatabaseHadThen(@TempDir Path folder) {
        MySqlServer upstream = SharedServers.upstream();
        try (Drainer node = Drainer.of(folder, "converted", upstream, OLD)
                .replicate("converted")
                .startFromNow()) {
            upstream.execute("CREATE DATABASE converted");
            WiredNode.catchUp(node);

            upstream.execute(
                    "CREATE TABLE converted.users (mail VARCHAR(80) PRIMARY KEY)",
                    "ALTER DATABASE converted COLLATE utf8mb4_general_ci",
                    "ALTER TABLE converted.users CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci");

            assertThat(WiredNode.run(node)).asString().contains("has mail in a unique key");
        }
    }
}
