package io.drainer.it.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.checkpoint.TableName;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.SqlScript;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What MySQL 5.7 and MariaDB do not print or select as it is, copied through an account with the documented privileges. */
class FlavourDefinitionsIT {
    private static final String COMMON = """
            CREATE TABLE defaults (id INT PRIMARY KEY,
              rounded FLOAT DEFAULT 1234567, padded FLOAT ZEROFILL DEFAULT 1234567, small FLOAT NOT NULL DEFAULT -1.2345678e-20,
              fine DOUBLE DEFAULT 0.1234567890123456789, emoji VARCHAR(5) DEFAULT '😀?', bytes VARBINARY(4) DEFAULT x'ff0027fe',
              mood ENUM('plain', '😀', '?', '😁') COLLATE utf8mb4_bin DEFAULT '😁',
              tags SET('a', '😀', '𝄞') COLLATE utf8mb4_bin DEFAULT 'a,𝄞',
              moment TIMESTAMP DEFAULT '2020-06-01 12:00:00', unset TIMESTAMP NULL, narrow VARCHAR(3) CHARSET utf8 DEFAULT 'é');
            INSERT INTO defaults (id) VALUES (1);
            CREATE TABLE Defaults (other INT UNSIGNED, f FLOAT(7, 3), y YEAR, b BIT(64), g GEOMETRY, c BINARY(3)) ENGINE = MyISAM;
            INSERT INTO Defaults VALUES (4294967295, 1.2345, 0, ~0, POINT(1, 2), x'0100');
            CREATE TABLE keeper (id INT PRIMARY KEY, word VARCHAR(9), twice INT AS (id * 2) STORED);
            CREATE TABLE pet (id INT PRIMARY KEY, keeper INT, vet INT, born DATE,
              FOREIGN KEY (keeper) REFERENCES keeper (id) ON DELETE CASCADE, CONSTRAINT vet FOREIGN KEY (vet) REFERENCES keeper (id));
            INSERT INTO keeper (id, word) VALUES (1, 'a'), (2, 'b');
            INSERT INTO pet VALUES (1, 1, 2, NULL), (2, 2, 2, NULL);
            CREATE FUNCTION padded(given VARCHAR(9) CHARSET utf8mb4) RETURNS VARCHAR(9) CHARSET utf8mb4 DETERMINISTIC RETURN CONCAT(given, ' ');
            CREATE VIEW words AS SELECT id, word = 'A ' AS alike, '😀' AS face FROM keeper;
            """;
    private static final String FROM_A_LATIN1_CLIENT = """
            CREATE TABLE café (crème VARCHAR(9) DEFAULT 'é');
            CREATE VIEW carté AS SELECT id AS numéro, 'é' AS thé FROM keeper;
            CREATE FUNCTION ça(où CHAR(1)) RETURNS CHAR(1) DETERMINISTIC COMMENT 'déjà' RETURN 'è';
            CREATE EVENT été ON SCHEDULE EVERY 1 DAY STARTS '2035-01-01' COMMENT 'déjà' DO SELECT 'é';
            """;
    private static final String AFTERWARDS = """
            DELETE FROM keeper WHERE id = 1;
            ALTER TABLE pet ADD KEY by_vet (vet, born);
            INSERT INTO defaults (id, mood, tags) VALUES (2, 2, 2), (3, 3, 4);
            """;
    private static final List<String> QUESTIONS = List.of(
            "SELECT HEX(mood), HEX(tags) FROM %s.defaults ORDER BY id",
            """
            SELECT DEFAULT(rounded) * 1E0, DEFAULT(padded) * 1E0, DEFAULT(small) * 1E0, DEFAULT(fine), HEX(DEFAULT(emoji)),
              HEX(DEFAULT(bytes)), HEX(DEFAULT(mood)), HEX(DEFAULT(tags)), UNIX_TIMESTAMP(DEFAULT(moment)), HEX(DEFAULT(narrow))
            FROM %s.defaults""",
            "SELECT alike, HEX(face) FROM %s.words",
            "SELECT numéro, HEX(thé), HEX(%1$s.ça('')) FROM %1$s.carté",
            "SELECT routine_name, routine_comment FROM information_schema.routines WHERE routine_schema = '%s' ORDER BY HEX(routine_name)",
            "SELECT event_name, event_comment FROM information_schema.events WHERE event_schema = '%s'",
            "SELECT index_name FROM information_schema.statistics WHERE table_schema = '%s' AND table_name = 'pet' ORDER BY HEX(index_name)");
    /** Inner types at every depth, and doubles that MySQL 5.7 prints like integers. */
    private static final String DOCUMENTS = """
            CREATE TABLE bytes (b BLOB);
            INSERT INTO bytes VALUES (x'00ff');
            CREATE TABLE documents (name VARCHAR(9), part INT, j JSON, k JSON, PRIMARY KEY (name, part));
            INSERT INTO documents VALUES ('deep', 1, JSON_ARRAY(
                JSON_OBJECT('a', JSON_ARRAY(1.50, 2E0, JSON_OBJECT('deep', DATE'2020-01-02', 'er', JSON_ARRAY(3E0, 3))), 'bb', '2020-01-02'),
                CAST(7 AS UNSIGNED), 7, JSON_ARRAY(JSON_ARRAY(0.10), 1E15, 1.5E0), JSON_OBJECT('c', TIME'-01:02:03.5', 'dd', JSON_OBJECT('e', (SELECT b FROM bytes), 'ff', NULL)),
                TIMESTAMP'2020-01-02 03:04:05'), CAST(1E0 AS JSON)),
              ('long', 1, JSON_ARRAY_APPEND(CONCAT('[', REPEAT('1, 1.0, ', 2500), '2]'), '$', 2.50), NULL), ('empty', 1, '[]', 'null');
            CREATE TABLE ten (n INT);
            INSERT INTO ten VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
            INSERT INTO documents SELECT CONCAT(IF(a.n % 2, 'É', 'e'), a.n, b.n), c.n * 10 + d.n, JSON_OBJECT('n', a.n + 0.5), NULL
              FROM ten a, ten b, ten c, ten d WHERE d.n < 3;
            CREATE TABLE keyless (j JSON);
            INSERT INTO keyless SELECT j FROM documents WHERE part = 1;
            SET sql_mode = 'ALLOW_INVALID_DATES', time_zone = '+00:00';
            CREATE TABLE beside (j JSON, d DATE, dt DATETIME(6), ts TIMESTAMP(3) NULL, t TIME(6), f FLOAT(7, 3), z DOUBLE, b BIT(64), y YEAR,
              e ENUM('', 'a'), n DECIMAL(65, 30), u BIGINT ZEROFILL, c BINARY(3), v VARCHAR(600) CHARSET latin1, g GEOMETRY);
            INSERT INTO beside VALUES ('1', '2023-02-31', '2020-00-00 00:00:00.000001', 0, '-00:00:00.000001', 1.2345, 4.9E-324, ~0, 0,
              0, -0.000000000000000000000000000001, ~0, x'0100', 'é  ', POINT(1, 2));
            """;

    private static final String OF_MARIADB = """
            CREATE SEQUENCE z_numbers START WITH 5 INCREMENT BY 3 MAXVALUE 9000 CACHE 10 CYCLE;
            CREATE SEQUENCE unused ENGINE = Aria;
            CREATE TABLE own (id INT PRIMARY KEY DEFAULT NEXTVAL(z_numbers), u UUID, i4 INET4, i6 INET6, j JSON,
              packed VARCHAR(500) COMPRESSED, unseen INT INVISIBLE DEFAULT 4, page TEXT DEFAULT 'why?', UNIQUE (page),
              name VARCHAR(9) COLLATE utf8mb4_uca1400_as_cs, short YEAR(2));
            INSERT INTO own (u, i4, i6, j, packed, unseen, page, short) VALUES
              ('123e4567-e89b-12d3-a456-426655440000', '10.0.0.0', '1::', '{"a":  1.0, "a": 2}', REPEAT('ab', 200), 9, 'x', 1901),
              ('00000000-0000-0000-0000-000000000000', '0.0.0.0', '::', NULL, '', NULL, 'y', 2000), (NULL, NULL, NULL, '1', NULL, 1, NULL, 2155);
            CREATE TABLE sheet (n INT, mood ENUM('😀', '?') COLLATE utf8mb4_bin) ENGINE = Aria;
            INSERT INTO sheet VALUES (1, 1), (1, 2);
            SET sql_mode = ORACLE;
            DELIMITER //
            CREATE PACKAGE tools AS FUNCTION one RETURN INT DETERMINISTIC; END;//
            CREATE PACKAGE BODY tools AS FUNCTION one RETURN INT DETERMINISTIC AS BEGIN RETURN 1; END; END;//
            """;

    private final String database = SharedServers.uniqueName("exact");

    @TempDir
    Path folder;

    private MySqlServer upstream;
    private MySqlServer downstream;
    private Drainer drainer;

    private void between(ServerKind from, ServerKind to) {
        upstream = SharedServers.upstream(from);
        downstream = SharedServers.downstream(to);
        upstream.execute(
                "CREATE DATABASE %s CHARSET utf8mb4 COLLATE utf8mb4_general_ci".formatted(database),
                "CREATE USER " + database,
                "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + database,
                "GRANT SELECT ON mysql.proc TO " + database,
                "GRANT SELECT, LOCK TABLES, SHOW VIEW, EVENT ON %1$s.* TO %1$s".formatted(database));
        if (from == ServerKind.MARIADB) {
            upstream.execute("GRANT SLAVE MONITOR ON *.* TO " + database);
        }
        drainer = Drainer.of(folder, database, upstream, downstream)
                .set("source.user", database)
                .replicate(database);
    }

    @AfterEach
    void stopNode() {
        drainer.close();
    }

    private void write(String script) {
        run(upstream, database, script);
    }

    private static void run(MySqlServer server, String database, String script) {
        SqlScript.of(
                        "definitions",
                        "SET NAMES utf8mb4; USE %s; %s"
                                .formatted(database, script)
                                .getBytes(UTF_8))
                .run(server);
    }

    private void assertEqualSides() {
        assertThat(Comparison.differences(upstream, downstream, database)).isEmpty();
    }

    private void assertAnswerAlike(String question) {
        String query = question.formatted(database);
        assertThat(downstream.rows(query)).as(query).isNotEmpty().isEqualTo(upstream.rows(query));
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({"MARIADB, MARIADB", "MYSQL_5_7, MYSQL_5_7"})
    void soItIsOnTheOtherPairs(ServerKind from, ServerKind to) {
        definitionsMeanWhatTheyDoUpstream(from, to);
    }

    @ParameterizedTest
    @CsvSource({"MYSQL_5_7, MYSQL", "MARIADB, MYSQL"})
    void definitionsMeanWhatTheyDoUpstream(ServerKind from, ServerKind to) {
        between(from, to);
        upstream.execute("GRANT CREATE TEMPORARY TABLES ON %1$s.* TO %1$s".formatted(database));
        write(COMMON);
        SqlScript.of("latin1", ("SET NAMES latin1; USE " + database + ";" + FROM_A_LATIN1_CLIENT).getBytes(ISO_8859_1))
                .run(upstream);
        WiredNode.catchUp(drainer);
        write(AFTERWARDS);
        WiredNode.catchUp(drainer);

        assertEqualSides();
        QUESTIONS.forEach(this::assertAnswerAlike);
    }

    @Test
    void documentsOfMySql57KeepTheirInnerTypes() {
        between(ServerKind.MYSQL_5_7, ServerKind.MYSQL);
        String model = database + "_model";
        write(DOCUMENTS);
        downstream.execute("CREATE DATABASE %s CHARSET utf8mb4 COLLATE utf8mb4_general_ci".formatted(model));
        run(downstream, model, DOCUMENTS);
        WiredNode.catchUp(drainer);

        for (String table : List.of("documents", "keyless", "beside")) {
            assertThat(Comparison.rowDifferences(
                            downstream, new TableName(model, table), downstream, new TableName(database, table)))
                    .isEmpty();
        }
    }

    @Test
    void membersThatMySql57HidesAreRefusedUntilTheyCanBeRead() {
        between(ServerKind.MYSQL_5_7, ServerKind.MYSQL);
        write(
                "CREATE TABLE t (mood ENUM('😀', '?') COLLATE utf8mb4_bin); CREATE TABLE plain (answer ENUM('y', '?')) CHARSET latin1;");
        drainer.set("ignore-checks", List.of("definitions"));
        assertThat(WiredNode.run(drainer).toString())
                .contains("mood", "CREATE TEMPORARY TABLES")
                .doesNotContain("answer");

        upstream.execute("GRANT CREATE TEMPORARY TABLES ON %1$s.* TO %1$s".formatted(database));
        write("INSERT INTO t VALUES (1), (2);");
        WiredNode.catchUp(drainer);
        assertAnswerAlike("SELECT HEX(mood) FROM %s.t ORDER BY mood");
    }

    @Test
    void whatOnlyMariaDbHasIsCopiedAndCopiedAgain() {
        between(ServerKind.MARIADB, ServerKind.MARIADB);
        write(OF_MARIADB);
        run(
                downstream,
                "mysql",
                "CREATE DATABASE %1$s CHARSET utf8mb4; CREATE SEQUENCE %1$s.unused ENGINE = Aria;".formatted(database));
        WiredNode.catchUp(drainer);
        assertEqualSides();
        assertAnswerAlike("SELECT YEAR(short) FROM %s.own ORDER BY id");

        write("DO SETVAL(z_numbers, 500); INSERT INTO own () VALUES (); UPDATE own SET i4 = '1.0.0.0';");
        WiredNode.recopy(drainer, new TableName(database, "z_numbers"), new TableName(database, "own"));
        WiredNode.catchUp(drainer);
        assertEqualSides();
    }

    @Test
    void tablesThatCannotBeReplicatedAreAllNamedAndCanBeMended() {
        between(ServerKind.MARIADB, ServerKind.MARIADB);
        write("""
                CREATE TABLE history (n INT) WITH SYSTEM VERSIONING;
                SET GLOBAL mysql56_temporal_format = OFF;
                CREATE TABLE old (at DATETIME(3));
                SET GLOBAL mysql56_temporal_format = ON;
                CREATE VIEW of_old AS SELECT at FROM old;
                INSERT INTO history VALUES (1);
                INSERT INTO old VALUES ('2020-01-02 03:04:05.678');
                """);
        drainer.set("ignore-checks", List.of("table-kinds", "definitions"));
        assertThat(WiredNode.run(drainer).toString())
                .contains(".history is system-versioned", ".old has a time column")
                .doesNotContain("of_old");

        write("ALTER TABLE history DROP SYSTEM VERSIONING; ALTER TABLE old FORCE;");
        WiredNode.catchUp(drainer);
        assertEqualSides();
    }
}
