package io.drainer.mysql.ddl;

import static io.drainer.mysql.ddl.Written.MARIADB;
import static io.drainer.mysql.ddl.Written.MYSQL_5_7;
import static io.drainer.mysql.ddl.Written.MYSQL_8;
import static io.drainer.mysql.ddl.Written.by;
import static io.drainer.mysql.ddl.Written.tidy;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.model.Entry;
import io.drainer.mysql.server.Flavour;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpstreamMeaningTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            CREATE TABLE t (a INT CHECK (a > 0), CONSTRAINT c CHECK (a IN (1, 2)), b INT) | CREATE TABLE t (a INT, b INT)
            CREATE TABLE t (CHECK (a), CHECK (b), a INT, CHECK (c))                  | CREATE TABLE t (a INT)
            ALTER TABLE t ADD CHECK (a), ADD b INT CHECK (b) FIRST, ADD CHECK (c)    | ALTER TABLE t ADD b INT FIRST
            ALTER TABLE t ADD CONSTRAINT c CHECK (a > 0)                             | ALTER TABLE t
            ALTER TABLE t FORCE, ADD CHECK (a) PARTITION BY HASH (a)                 | ALTER TABLE t FORCE PARTITION BY HASH (a)
            ALTER TABLE t CHECK PARTITION p                                          | ALTER TABLE t CHECK PARTITION p
            ALTER TABLE t ADD KEY (a DESC, `desc`(3) DESC), ORDER BY a DESC          | ALTER TABLE t ADD KEY (a, `desc`(3)), ORDER BY a DESC
            CREATE UNIQUE INDEX i ON t (a DESC) COMMENT 'DESC'                       | CREATE UNIQUE INDEX i ON t (a) COMMENT 'DESC'
            CREATE DATABASE charset CHARSET = utf8mb4                                | CREATE DATABASE charset CHARSET = utf8mb4 COLLATE utf8mb4_general_ci
            ALTER DATABASE DEFAULT CHARACTER SET 'UTF8MB4'                           | ALTER DATABASE DEFAULT CHARACTER SET 'UTF8MB4' COLLATE utf8mb4_general_ci
            CREATE TABLE t (a TEXT CHARSET utf8mb4 NOT NULL) CHARSET latin1          | CREATE TABLE t (a TEXT CHARSET utf8mb4 COLLATE utf8mb4_general_ci NOT NULL) CHARSET latin1
            CREATE TABLE t (a TEXT CHARSET utf8mb4 BINARY) COLLATE utf8mb4_bin CHARSET utf8mb4 | CREATE TABLE t (a TEXT CHARSET utf8mb4 BINARY) COLLATE utf8mb4_bin CHARSET utf8mb4
            ALTER TABLE t CONVERT TO CHARACTER SET utf8mb4                           | ALTER TABLE t CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci
            CREATE TABLE t (a INT) DEFAULT CHARACTER SET = DEFAULT COMMENT 'c'       | CREATE TABLE t (a INT) COMMENT 'c'
            ALTER TABLE t ADD a INT AFTER charset                                    | ALTER TABLE t ADD a INT AFTER charset
            CREATE TABLE t (a INT) /*!50100 COMMENT 'a' */ /*!50718 COMMENT 'b'*/    | CREATE TABLE t (a INT) /*!50100 COMMENT 'a' */ COMMENT 'b'
            """)
    void ofMySql57(String logged, String meant) {
        assertThat(explicit(logged, MYSQL_5_7)).isEqualTo(meant);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            CREATE TABLE t (a INT /*!80023 INVISIBLE */ CHECK (a), KEY (a DESC)) CHARSET utf8mb4 | CREATE TABLE t (a INT INVISIBLE CHECK (a), KEY (a DESC)) CHARSET utf8mb4
            DROP TABLE a /*M!, b */ /*M!100100 , c */                                | DROP TABLE a /*M, b */ /*M 100100, c */
            CREATE DATABASE /*!32312 IF NOT EXISTS*/ d /*!80016 ENCRYPTION='/*!'*/   | CREATE DATABASE /*!32312 IF NOT EXISTS*/ d ENCRYPTION='/*!'
            """)
    void mySql8KeepsItsTextUntilADownstreamNeedsItsCommentsResolved(String logged, String meant) {
        Entry.Sql explicit = UpstreamMeaning.explicit(Statements.printed(logged, "d", ""), MYSQL_8);

        assertThat(Statements.text(explicit)).isEqualTo(logged);
        assertThat(tidy(VersionComments.resolved(explicit))).isEqualTo(meant);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            DROP TABLE a /*M!, b*//*!100100,c*/ /*M 999999, d */ /* 50700, e */      | DROP TABLE a, b,c /*M 999999, d */ /* 50700, e */
            CREATE TABLE t (a TEXT/*M!100301 COMPRESSED*/, CHECK (a), KEY (a DESC))  | CREATE TABLE t (a TEXT COMPRESSED, CHECK (a), KEY (a DESC))
            ALTER TABLE t ADD FOREIGN KEY IF NOT EXISTS k (a) REFERENCES p (a)       | ALTER TABLE t ADD CONSTRAINT `k` FOREIGN KEY IF NOT EXISTS k (a) REFERENCES p (a)
            ALTER TABLE t ADD CONSTRAINT FOREIGN KEY k (a) REFERENCES p (a)          | ALTER TABLE t ADD CONSTRAINT `k` FOREIGN KEY k (a) REFERENCES p (a)
            ALTER TABLE t ADD CONSTRAINT c FOREIGN KEY k (a) REFERENCES p (a)        | ALTER TABLE t ADD CONSTRAINT c FOREIGN KEY k (a) REFERENCES p (a)
            CREATE TABLE t (a INT REFERENCES e.p, FOREIGN KEY (a, b) REFERENCES p)   | CREATE TABLE t (a INT REFERENCES e.p (`a`), FOREIGN KEY (a, b) REFERENCES p (`a`, `b`))
            ALTER TABLE t CHARSET utf8mb4 COLLATE DEFAULT                            | ALTER TABLE t CHARSET utf8mb4 COLLATE utf8mb4_general_ci
            """)
    void ofMariaDb(String logged, String meant) {
        assertThat(explicit(logged, MARIADB)).isEqualTo(meant);
    }

    @Test
    void mariaDbMayHaveOtherDefaultsForAnyCharacterSet() {
        Entry.Sql sql = by(MARIADB, "CREATE TABLE t (a NATIONAL CHAR(3) NULL, b TEXT CHARSET latin1) CHARSET utf8")
                .withSetting(SessionCollations.OF_CHARACTER_SETS, "'utf8mb3=utf8mb3_bin'");

        assertThat(tidy(UpstreamMeaning.explicit(sql, MARIADB)))
                .isEqualTo("CREATE TABLE t (a NATIONAL CHAR(3) COLLATE utf8mb3_bin NULL, b TEXT CHARSET latin1)"
                        + " CHARSET utf8 COLLATE utf8mb3_bin");
    }

    @Test
    void mariaDbMayTakeUtf8ForUtf8mb4() {
        Entry.Sql sql =
                by(MARIADB, "CREATE TABLE utf8 (a TEXT COLLATE utf8_bin, b TEXT CHARSET utf8mb3) CHARSET = UTF8");

        assertThat(tidy(DefaultCollations.withUtf8AsUtf8mb4(sql)))
                .isEqualTo("CREATE TABLE utf8 (a TEXT COLLATE utf8mb4_bin, b TEXT CHARSET utf8mb3) CHARSET = utf8mb4");
    }

    /** The step is also safe to take twice. */
    private static String explicit(String text, Flavour writer) {
        Entry.Sql explicit = UpstreamMeaning.explicit(Statements.printed(text, "d", ""), writer);
        assertThat(Statements.writer(explicit)).isEqualTo(writer);
        assertThat(UpstreamMeaning.explicit(explicit, writer)).isEqualTo(explicit);
        return tidy(explicit);
    }
}
