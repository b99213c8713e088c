package io.drainer.mysql.ddl;

import static io.drainer.mysql.ddl.Written.MARIADB;
import static io.drainer.mysql.ddl.Written.MYSQL_8;
import static io.drainer.mysql.ddl.Written.by;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.mysql.server.Flavour;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlModeTest {
    private static final String TABLE = "CREATE TABLE t (a DATE DEFAULT '')";

    @Test
    void oneBitHasTwoMeanings() {
        long bits = 1L << 32 | 1 << 28 | 1 << 2;

        assertThat(SqlMode.names(SqlMode.literal(bits, MYSQL_8)))
                .containsExactly("ANSI_QUOTES", "TIME_TRUNCATE_FRACTIONAL");
        assertThat(SqlMode.names(SqlMode.literal(bits, MARIADB)))
                .containsExactly("ANSI_QUOTES", "NO_AUTO_CREATE_USER", "EMPTY_STRING_IS_NULL");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            10.11.6-MariaDB | 8.4.2           | NO_AUTO_CREATE_USER,NO_ZERO_DATE   | NO_ZERO_DATE,TIME_TRUNCATE_FRACTIONAL
            10.11.6-MariaDB | 8.4.2           | TIME_ROUND_FRACTIONAL,ANSI,ANSI_QUOTES | ANSI_QUOTES
            10.11.6-MariaDB | 5.7.20          | IGNORE_BAD_TABLE_OPTIONS,NO_ZERO_DATE | NO_ZERO_DATE
            10.11.6-MariaDB | 11.8.2-MariaDB  | ORACLE,EMPTY_STRING_IS_NULL        | ORACLE,EMPTY_STRING_IS_NULL
            8.4.2           | 10.11.6-MariaDB | ONLY_FULL_GROUP_BY                 | TIME_ROUND_FRACTIONAL
            8.4.2           | 10.11.6-MariaDB | TIME_TRUNCATE_FRACTIONAL,NO_ZERO_DATE | NO_ZERO_DATE
            8.4.2           | 5.7.20          | TIME_TRUNCATE_FRACTIONAL,ANSI      | ANSI
            5.7.20          | 10.11.6-MariaDB | ORACLE,ANSI_QUOTES                 | ANSI_QUOTES,TIME_ROUND_FRACTIONAL
            5.7.20          | 8.4.2           | NO_AUTO_CREATE_USER,TRADITIONAL    | TRADITIONAL
            5.7.20          | 5.7.44          | NO_AUTO_CREATE_USER                | NO_AUTO_CREATE_USER
            """)
    void theDownstreamGetsModesOfTheSameMeaning(String writer, String downstream, String logged, String set) {
        assertThat(SqlMode.on(by(Flavour.of(writer), TABLE, logged), Flavour.of(downstream)))
                .containsExactlyInAnyOrder(set.split(","));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            ORACLE                  | CREATE TABLE t (a DATE)
            EMPTY_STRING_IS_NULL    | ALTER TABLE t ALTER a SET DEFAULT ''
            SIMULTANEOUS_ASSIGNMENT | CREATE PROCEDURE p() UPDATE t SET a = b, b = a
            """)
    void aModeThatMySqlLacksStopsOnlyWhatItChanges(String mode, String text) {
        assertThatThrownBy(() -> SqlMode.on(by(MARIADB, text, mode), MYSQL_8)).hasMessageContaining("sql_mode " + mode);
        assertThat(SqlMode.on(by(MARIADB, "ALTER TABLE t ADD KEY (a), DROP b", mode), MYSQL_8))
                .doesNotContain(mode);
    }
}
