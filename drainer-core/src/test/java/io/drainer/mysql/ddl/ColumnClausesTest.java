package io.drainer.mysql.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.statement.ColumnChanges;
import io.drainer.model.statement.Ddl;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnClausesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            ADD a INT, add column `B` DECIMAL(9, 2) COMMENT 'after, first' | a b   |       |
            ADD (a INT, KEY (a), b SET('x,y'))                             | a b   |       |
            ADD first INT, ADD after INT AFTER id                          | first | after |
            ALGORITHM = INSTANT, ADD a INT DEFAULT (f(1, 2)) FIRST         |       | a     |
            DROP a, DROP COLUMN `key`, DROP KEY k, DROP PRIMARY KEY        |       | a key |
            RENAME COLUMN a TO b, RENAME INDEX c TO d, RENAME TO e         |       | a b   |
            CHANGE a b INT, CHANGE c C BIGINT, CHANGE d d INT FIRST        |       | a b d |
            MODIFY a BIGINT, MODIFY COLUMN b INT AFTER c                   |       | b     |
            MODIFY a ENUM('x', ')'), CHANGE b b set('y') NOT NULL          |       |       | a b
            ADD INDEX (a, b), ADD CONSTRAINT c CHECK (d > 0), FORCE        |       |       |
            ALTER a DROP DEFAULT, ALTER COLUMN b SET DEFAULT 1             |       |       |
            DROP PARTITION p1, p2                                          |       |       |
            ADD a INT PARTITION BY LIST (b) (PARTITION p VALUES IN (1, 2)) | a     |       |
            """)
    void tellsWhichColumnsAnAlterDisturbs(String clauses, String appended, String moved, String relabelled) {
        Entry.Sql sql = sql("ALTER TABLE db.`add` " + clauses);

        assertThat(((Ddl.OfTable) DdlReader.read(sql)).clauses().columns())
                .isEqualTo(new ColumnChanges(names(appended), names(moved), names(relabelled)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            (a INT, PRIMARY KEY (a, b), `index` DECIMAL(9, 2), CHECK (a IN (1, 2)), b INT) | a index b
            (e ENUM ('it''s' , 'b,c') NOT NULL, s Set('é')) ENGINE = InnoDB                | eenum('it''s','b,c') sset('é')
            LIKE other                                                                     | ~~
            (LIKE other)                                                                   | ~~
            """)
    void readsTheShapeThatACreateDeclares(String rest, String shape) {
        Entry.Sql sql = sql("CREATE TABLE IF NOT EXISTS t " + rest);

        assertThat(((Ddl.OfTable) DdlReader.read(sql))
                        .clauses().declared().slots().stream()
                                .map(slot -> slot.name() + slot.members())
                                .collect(joining(" ")))
                .isEqualTo(shape);
    }

    private static Set<String> names(String list) {
        return list == null ? Set.of() : Set.copyOf(Splitter.on(' ').splitToList(list));
    }

    private static Entry.Sql sql(String text) {
        return new Entry.Sql(
                new Value.Bytes(text.getBytes(UTF_8)), "db", Map.of("character_set_client", "255", "sql_mode", "0"));
    }
}
