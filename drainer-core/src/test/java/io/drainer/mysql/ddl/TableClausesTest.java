package io.drainer.mysql.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.TableClauses;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableClausesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            CREATE TABLE t (a INT, b INT, CONSTRAINT c PRIMARY KEY USING BTREE (b(3) DESC, `a`)) | b,a
            CREATE TABLE t (a INT UNIQUE KEY, b INT KEY)                                         | b
            CREATE TABLE t (a INT, UNIQUE KEY (a), FOREIGN KEY (a) REFERENCES p (id))            | ~~
            ALTER TABLE t DROP PRIMARY KEY, MODIFY a INT PRIMARY KEY                             | a
            ALTER TABLE t DROP PRIMARY KEY                                                       | ~~
            """)
    void findsThePrimaryKey(String text, String columns) {
        assertThat(String.join(",", clauses(text).primaryKey())).isEqualTo(columns);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            ADD a INT AUTO_INCREMENT KEY                 | true
            ADD (b INT, a SERIAL)                        | true
            ADD a INT SERIAL DEFAULT VALUE               | true
            ADD a INT AFTER serial                       | false
            ADD a BINARY(16) DEFAULT (UNHEX(UUID()))     | true
            ADD a TEXT DEFAULT (CURRENT_USER)            | true
            ADD a INT DEFAULT (user + 1)                 | false
            ALTER a SET DEFAULT (RAND())                 | false
            MODIFY a INT DEFAULT (RAND())                | false
            ADD a INT, AUTO_INCREMENT = 5                | false
            """)
    void tellsWhetherExistingRowsGetValuesThatAreNotLogged(String alter, boolean invents) {
        assertThat(clauses("ALTER TABLE t " + alter).inventsValues()).isEqualTo(invents);
    }

    @Test
    void readsEachForeignKeyWithItsRules() {
        assertThat(clauses(
                                "ALTER TABLE home.t ADD FOREIGN KEY (a) REFERENCES p (id) MATCH FULL ON UPDATE NO ACTION ON DELETE SET NULL, ADD b INT REFERENCES far.q")
                        .foreignKeys())
                .map(key -> List.of(
                                key.parent().value(), key.listsColumns(), key.inline(), key.onDelete(), key.onUpdate())
                        .toString())
                .containsExactly("[home.p, true, false, SET_NULL, NONE]", "[far.q, false, true, NONE, NONE]");
    }

    @Test
    void aColumnNamedLikeAnOptionIsNone() {
        assertThat(clauses("ALTER TABLE t ADD engine INT AFTER a, CHANGE b engine TEXT")
                        .engine())
                .isNull();
        assertThat(clauses("ALTER TABLE t ADD engine INT, COMMENT 'x' ENGINE = 'MyISAM'")
                        .engine()
                        .value())
                .isEqualTo("myisam");
    }

    @Test
    void aMemberOfAMergeTableIsRespeltAsATableOfTheDefaultDatabase() {
        Entry.Sql sql = sql("ALTER TABLE other.total UNION = (WEEK)");
        Spelling.Rule stored = new Spelling.Rule() {
            @Override
            public String database(String written) {
                return written;
            }

            @Override
            public String table(TableName written) {
                return written.equals(new TableName("db", "WEEK")) ? "Week" : written.table();
            }
        };

        assertThat(Statements.text(Spelling.ofHead(sql, DdlReader.read(sql), stored)))
                .isEqualTo("ALTER TABLE other.total UNION = (`Week`)");
    }

    private static TableClauses clauses(String text) {
        return ((Ddl.OfTable) DdlReader.read(sql(text))).clauses();
    }

    private static Entry.Sql sql(String text) {
        return new Entry.Sql(new Value.Bytes(text.getBytes(UTF_8)), "db", Map.of());
    }
}
