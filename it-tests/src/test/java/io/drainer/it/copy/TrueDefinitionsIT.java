package io.drainer.it.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.app.WiredNode;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.SqlScript;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Definitions that SHOW CREATE does not print as they are. One node copies them all, through an account with the
 * documented privileges, and then applies the changes that would show a difference.
 */
class TrueDefinitionsIT {
    private static final MySqlServer UPSTREAM = SharedServers.upstream();
    private static final MySqlServer DOWNSTREAM = SharedServers.downstream();

    private static final String DEFAULTS = """
            CREATE TABLE defaults (id INT PRIMARY KEY,
              rounded FLOAT DEFAULT 1234567, padded FLOAT ZEROFILL DEFAULT 1234567, largest FLOAT DEFAULT 3.402823466e38,
              scaled FLOAT(12, 4) DEFAULT 1234567.891, fine DOUBLE DEFAULT 0.1234567890123456789,
              emoji VARCHAR(5) DEFAULT '😀?', wide VARCHAR(5) CHARSET utf16 DEFAULT '😀', bytes VARBINARY(3) DEFAULT x'ff00fe',
              twin VARCHAR(2) CHARSET cp932 DEFAULT x'8790', mood ENUM('plain', '😀', '😁') DEFAULT '😁',
              moment TIMESTAMP DEFAULT '2020-06-01 12:00:00', computed VARCHAR(9) DEFAULT (CONCAT('😀', id)),
              dropped INT DEFAULT 9, dropped_text TEXT, dropped_time TIMESTAMP NULL, plain_text TEXT, dropped_json JSON);
            ALTER TABLE defaults ALTER dropped DROP DEFAULT, ALTER dropped_text DROP DEFAULT, ALTER dropped_time DROP DEFAULT,
              ALTER dropped_json DROP DEFAULT, ALTER rounded SET DEFAULT 7654321;
            CREATE TABLE only_rounded (id INT PRIMARY KEY, x FLOAT NOT NULL DEFAULT 0.12345678);
            """;

    private static final String MEMBERS = """
            CREATE TABLE members (id INT PRIMARY KEY, mood ENUM('it''s (fine)', '😀', '?', '😁', 'a\\\\b') NOT NULL,
              tags SET('a', '😀', '𝄞'), wide ENUM('😀', 'é') CHARSET utf16, twin ENUM(x'8790', x'81e0') CHARSET cp932 COLLATE cp932_bin);
            INSERT INTO members VALUES (1, '😁', 'a,𝄞', 1, 1);
            """;

    private static final String INDEXES = """
            CREATE TABLE keeper (id INT PRIMARY KEY, a INT, b INT, extras JSON, UNIQUE (a, b));
            CREATE TABLE pet (id INT PRIMARY KEY, gone INT, keeper INT, vet INT, a INT, b INT, sitter INT, born DATE, KEY (born),
              FOREIGN KEY (gone) REFERENCES keeper (id), FOREIGN KEY (keeper) REFERENCES keeper (id),
              CONSTRAINT `vét` FOREIGN KEY (vet) REFERENCES keeper (id) ON DELETE CASCADE,
              FOREIGN KEY pair (a, b) REFERENCES keeper (a, b), KEY (sitter), FOREIGN KEY (sitter) REFERENCES keeper (id));
            ALTER TABLE pet DROP FOREIGN KEY pet_ibfk_1, DROP KEY gone;
            """;

    private static final String PROGRAMS = """
            CREATE FUNCTION fits(given VARCHAR(9), wanted VARCHAR(9)) RETURNS INT DETERMINISTIC RETURN given = wanted;
            ALTER DATABASE true_copy COLLATE utf8mb4_0900_ai_ci;
            CREATE FUNCTION loosely_fits(given VARCHAR(9), wanted VARCHAR(9)) RETURNS INT DETERMINISTIC RETURN given = wanted;
            CREATE VIEW price AS SELECT id, fits(id, id) AS due FROM keeper;
            CREATE VIEW menu AS SELECT due, extra FROM price JOIN keeper USING (id), JSON_TABLE(extras, '$[*]' COLUMNS (extra INT PATH '$')) e;
            CREATE VIEW swapped (extra, due) AS
              SELECT due, extra FROM price JOIN keeper USING (id), JSON_TABLE(extras, '$[*]' COLUMNS (extra INT PATH '$')) e;
            SET timestamp = 1000000000;
            CREATE EVENT overdue ON SCHEDULE AT '2010-01-01' DISABLE DO SELECT 1;
            """;

    private static final String FROM_A_LATIN1_CLIENT = """
            SET NAMES latin1;
            USE true_copy;
            CREATE TABLE café (crème VARCHAR(9) DEFAULT ('é'), t CHAR(1), CONSTRAINT c CHECK (t <> 'è'));
            CREATE VIEW carté AS SELECT id AS numéro, 'é' AS thé FROM keeper;
            CREATE VIEW entrée AS SELECT crème FROM café;
            CREATE FUNCTION ça(où CHAR(1)) RETURNS CHAR(1) DETERMINISTIC COMMENT 'déjà' RETURN 'è';
            CREATE EVENT été ON SCHEDULE EVERY 1 DAY STARTS '2035-01-01' COMMENT 'déjà' DO SELECT 'é';
            """;

    private static final String AFTERWARDS = """
            USE true_copy;
            INSERT INTO keeper (id, extras) VALUES (1, '[3, 8]');
            INSERT INTO members VALUES (2, 1, '😀', 2, 2), (3, 2, '', 1, 1), (4, 3, NULL, 1, 1), (5, 5, NULL, 1, 1);
            ALTER TABLE pet ADD KEY keeper (keeper, born), ADD KEY by_vet (vet, born), ADD KEY pair (a, b, born), ADD KEY by_sitter (sitter, born);
            ALTER TABLE pet DROP KEY sitter, DROP FOREIGN KEY pet_ibfk_2, ADD FOREIGN KEY (gone) REFERENCES keeper (id);
            SET binlog_row_image = MINIMAL;
            INSERT INTO defaults (id, dropped, dropped_text, dropped_time, dropped_json) VALUES (1, 1, '', NULL, NULL);
            INSERT INTO only_rounded (id) VALUES (1);
            INSERT INTO café () VALUES ();
            """;

    @BeforeAll
    static void copyAndGoOn(@TempDir Path folder) {
        UPSTREAM.execute(
                "CREATE DATABASE true_copy COLLATE utf8mb4_bin",
                "CREATE USER true_copy",
                "GRANT REPLICATION SLAVE, REPLICATION CLIENT, SHOW_ROUTINE ON *.* TO true_copy",
                "GRANT SELECT, LOCK TABLES, SHOW VIEW, EVENT, CREATE TEMPORARY TABLES ON true_copy.* TO true_copy");
        run("USE true_copy; SET time_zone = '-03:00';" + DEFAULTS + MEMBERS + INDEXES + PROGRAMS);
        SqlScript.of("latin1", FROM_A_LATIN1_CLIENT.getBytes(ISO_8859_1)).run(UPSTREAM);
        try (Drainer node = Drainer.of(folder, "true_copy", UPSTREAM, DOWNSTREAM)
                .set("source.user", "true_copy")
                .replicate("true_copy")) {
            WiredNode.catchUp(node);
            run(AFTERWARDS);
            WiredNode.catchUp(node);
        }
    }

    private static void run(String script) {
        SqlScript.of("definitions", ("SET NAMES utf8mb4;" + script).getBytes(UTF_8))
                .run(UPSTREAM);
    }

    @Test
    void definitionsAndRowsAreEqual() {
        assertThat(Comparison.differences(UPSTREAM, DOWNSTREAM, "true_copy")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT HEX(mood), HEX(tags), HEX(wide), HEX(twin) FROM true_copy.members ORDER BY id",
                "SELECT HEX(mood), HEX(computed), rounded * 1E0, padded * 1E0 FROM true_copy.defaults",
                "SELECT true_copy.fits('k', 'K'), true_copy.loosely_fits('k', 'K'), HEX(true_copy.ça(''))",
                "SELECT due, extra FROM true_copy.menu ORDER BY extra",
                "SELECT due, extra FROM true_copy.swapped ORDER BY due",
                "SELECT numéro, HEX(thé) FROM true_copy.carté"
            })
    void bothSidesAnswerAlike(String query) {
        assertThat(DOWNSTREAM.rows(query)).isNotEmpty().isEqualTo(UPSTREAM.rows(query));
    }

    @Test
    void aDefaultIsDroppedWhereNoneIsEverPrinted() {
        assertThat(DOWNSTREAM.value("SELECT DEFAULT(plain_text) FROM true_copy.defaults"))
                .isNull();
        assertThatThrownBy(() -> DOWNSTREAM.value("SELECT DEFAULT(dropped_text) FROM true_copy.defaults"))
                .hasMessageContaining("doesn't have a default value");
    }
}
