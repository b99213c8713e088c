package io.drainer.mysql.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.statement.Ddl;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueChangesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            ADD b INT, ADD INDEX (b), DROP KEY k    | int             | false | false
            ADD modify INT, ALTER a DROP DEFAULT    | int             | false | false
            MODIFY a BIGINT NOT NULL                | int unsigned    | false | true
            CHANGE COLUMN a A NUMERIC(12, 2)        | decimal(9,2)    | false | true
            MODIFY COLUMN `a` TEXT                  | varchar(20)     | false | true
            MODIFY a ENUM('x', 'y)', 'z')           | enum('x','y)')  | false | true
            CONVERT TO CHARACTER SET latin1         | text            | false | true
            ADD engine INT AS (a), ENGINE = InnoDB  | int             | false | false
            MODIFY a INT, ADD b INT AS (a)          | int             | false | true
            MODIFY a INT AS (id * 2) STORED         | int             | true  | true
            ENGINE 'Blackhole'                      | int             | true  | true
            ADD b INT, DROP a                       | int             | true  | true
            DROP FOREIGN KEY k                      | int             | true  | true
            RENAME COLUMN a TO b                    | int             | true  | true
            CHANGE a b INT                          | int             | true  | true
            MODIFY a DECIMAL(12, 1)                 | decimal(9,2)    | true  | true
            MODIFY a INT                            | decimal(9,2)    | true  | true
            MODIFY a DATETIME                       | datetime(3)     | true  | true
            MODIFY a DATE                           | datetime        | true  | true
            MODIFY a FLOAT                          | double          | true  | true
            MODIFY a DOUBLE PRECISION               | double          | false | true
            MODIFY a DOUBLE PRECISION(9, 1)         | double          | true  | true
            REORGANIZE PARTITION p, q INTO (PARTITION p VALUES IN (1))        | int | true  | true
            REORGANIZE PARTITION p, q INTO (PARTITION p VALUES LESS THAN (9)) | int | false | false
            ADD PARTITION (PARTITION r VALUES IN (3))                         | int | false | false
            """)
    void tellsWhatLosesValuesInSilence(String clauses, String type, boolean whenStrict, boolean otherwise) {
        assertThat(mayLose(clauses, "'STRICT_TRANS_TABLES'", type)).isEqualTo(whenStrict);
        assertThat(mayLose(clauses, "0", type)).isEqualTo(otherwise);
    }

    private static boolean mayLose(String clauses, String mode, String type) {
        Entry.Sql sql = new Entry.Sql(
                new Value.Bytes(("ALTER TABLE t " + clauses).getBytes(UTF_8)), "shop", Map.of("sql_mode", mode));
        return ValueChanges.mayLose(sql, (Ddl.ChangeTable) DdlReader.read(sql), column -> type);
    }
}
