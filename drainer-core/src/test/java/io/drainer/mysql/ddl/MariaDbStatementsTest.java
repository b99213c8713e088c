package io.drainer.mysql.ddl;

import static io.drainer.mysql.ddl.Written.MARIADB;
import static io.drainer.mysql.ddl.Written.by;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MariaDbStatementsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            CREATE OR REPLACE TABLE t LIKE u                  | DROP TABLE IF EXISTS `d`.`t`; CREATE TABLE t LIKE u
            create or replace schema e comment 'x'            | DROP DATABASE IF EXISTS `e`; create schema e comment 'x'
            CREATE OR REPLACE SEQUENCE e.s                    | DROP SEQUENCE IF EXISTS `e`.`s`; CREATE SEQUENCE e.s
            CREATE OR REPLACE UNIQUE INDEX i USING BTREE ON t (a) WAIT 2 COMMENT 'c' LOCK NONE | ALTER TABLE `d`.`t` DROP INDEX IF EXISTS `i`, ADD UNIQUE INDEX i USING BTREE (a) COMMENT 'c', LOCK NONE
            CREATE OR REPLACE TEMPORARY TABLE t (a INT)       | CREATE OR REPLACE TEMPORARY TABLE t (a INT)
            CREATE OR REPLACE VIEW v AS SELECT 1              | CREATE OR REPLACE VIEW v AS SELECT 1
            CREATE OR REPLACE PROCEDURE p() SELECT 1          | CREATE OR REPLACE PROCEDURE p() SELECT 1
            """)
    void aReplacementShowsItsDrop(String logged, String meant) {
        assertThat(Replacements.takenApart(by(MARIADB, logged)).stream()
                        .map(Written::tidy)
                        .collect(joining("; ")))
                .isEqualTo(meant);
    }

    @Test
    void aPrefixLeavesItsUnloggedSettings() {
        Entry.Sql sql = StatementSettings.absorbed(
                by(
                        MARIADB,
                        "SET STATEMENT lock_wait_timeout = LEAST(1, 2), sql_mode = 'ANSI_QUOTES,NO_ZERO_DATE' FOR"
                                + " set statement div_precision_increment := 9 for ALTER TABLE t COMMENT \"FOR\"",
                        "ANSI_QUOTES,NO_ZERO_DATE"),
                "PIPES_AS_CONCAT,STRICT_ALL_TABLES");

        assertThat(Statements.text(sql)).isEqualTo("ALTER TABLE t COMMENT \"FOR\"");
        assertThat(sql.session()).containsEntry("div_precision_increment", "9").doesNotContainKey("lock_wait_timeout");
        assertThat(SqlMode.of(sql)).containsExactly("NO_ZERO_DATE", "PIPES_AS_CONCAT");
    }

    @Test
    void aPrefixWhoseValueIsNotKnownIsRefused() {
        Entry.Sql sql = by(MARIADB, "SET STATEMENT default_storage_engine = @e FOR CREATE TABLE t (a INT)");

        assertThatThrownBy(() -> StatementSettings.absorbed(sql, "")).hasMessageContaining("to an expression");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            ALTER ONLINE IGNORE TABLE IF EXISTS t WAIT 1.5 RENAME TO u           | d.t d.u
            ALTER TABLE t NOWAIT ADD PERIOD IF NOT EXISTS FOR p (a, b)           | d.t
            ALTER TABLE t CONVERT PARTITION p TO TABLE e.u                       | d.t e.u
            ALTER TABLE t CONVERT TABLE u TO PARTITION p VALUES LESS THAN (9)    | d.t d.u
            ALTER TABLE t CONVERT TO CHARSET latin1                              | d.t
            RENAME TABLES IF EXISTS a WAIT 3 TO b, c NOWAIT TO e                 | d.a d.b d.c d.e
            CREATE INDEX IF NOT EXISTS i ON t (a) NOWAIT                         | d.t
            DROP INDEX IF EXISTS i ON t WAIT 1                                   | d.t
            TRUNCATE t NOWAIT                                                    | d.t
            ALTER SEQUENCE IF EXISTS s RESTART                                   | d.s
            CREATE DEFINER=`role` AGGREGATE FUNCTION f(a INT) RETURNS INT BEGIN END | d.f
            CREATE OR REPLACE DEFINER=`a`@`%` PACKAGE BODY `p` AS END            | d.p
            DROP PACKAGE BODY IF EXISTS e.p                                      | e.p
            """)
    void findsWhatAStatementChanges(String text, String names) {
        assertThat(DdlReader.read(by(MARIADB, text)).changed())
                .extracting(name -> name.value().toString())
                .containsExactly(names.split(" "));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE OR REPLACE USER u",
                "CREATE OR REPLACE ROLE r WITH ADMIN u",
                "SET DEFAULT ROLE r FOR u",
                "GRANT r TO PUBLIC",
                "INSTALL SONAME 'ha_archive'",
                "CREATE AGGREGATE FUNCTION f RETURNS REAL SONAME 'f.so'",
                "DROP TEMPORARY SEQUENCE IF EXISTS s"
            })
    void knowsWhatIsNeverReplicated(String text) {
        assertThat(DdlReader.read(by(MARIADB, text))).isInstanceOf(Ddl.Irrelevant.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ADD a CHAR(36) DEFAULT uuid() NOT NULL | UUID
            ADD a INT DEFAULT NEXT VALUE FOR s     | NEXTVAL
            ADD a INT DEFAULT 1 CHECK (a < RAND()) |
            """)
    void aDefaultNeedsNoParentheses(String clause, String function) {
        Ddl.OfTable alter = (Ddl.OfTable) DdlReader.read(by(MARIADB, "ALTER TABLE t " + clause));

        assertThat(alter.clauses().unrepeatableDefault()).isEqualTo(function);
    }
}
