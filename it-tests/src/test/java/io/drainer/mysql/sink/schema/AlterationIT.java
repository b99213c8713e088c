package io.drainer.mysql.sink.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.model.Entry;
import io.drainer.model.statement.Note;
import io.drainer.mysql.ddl.InlineReferences;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Statements that the upstream took, on a downstream of another version or with another history. */
class AlterationIT extends PlannerFixture {
    @Test
    void aMethodThatTheDownstreamCannotUseIsLeftToIt() {
        node.apply(
                "CREATE TABLE t (id INT PRIMARY KEY, algorithm INT) ROW_FORMAT=COMPRESSED",
                "ALTER TABLE t CHANGE algorithm instant INT, ADD b INT, ALGORITHM INSTANT",
                "CREATE TABLE m (id INT) ENGINE=MyISAM",
                "CREATE INDEX i ON m (id) ALGORITHM=INPLACE LOCK=NONE");
        assertThat(column("SHOW COLUMNS FROM $db.t")).containsExactly("id", "instant", "b");
        assertThat(column("SHOW KEYS FROM $db.m")).hasSize(1);
    }

    @Test
    void aPartitionIsExchangedThoughOnlyTheUpstreamWasRebuilt() {
        node.apply(
                "CREATE TABLE p (a INT) PARTITION BY HASH (a) PARTITIONS 1",
                "ALTER TABLE p ADD b INT, ADD f FLOAT NOT NULL DEFAULT 1.2345678",
                "CREATE TABLE x (a INT, b INT, f FLOAT NOT NULL DEFAULT 1.2345678)");
        execute("INSERT INTO x (a, b) VALUES (1, 2)");
        node.apply("ALTER TABLE p EXCHANGE PARTITION p0 WITH TABLE x");
        assertThat(column("SELECT b FROM $db.p")).containsExactly("2");

        execute("INSERT INTO p (a) VALUES (3)", "INSERT INTO x (a) VALUES (4)");
        assertThat(column("SELECT ROUND(f * 1E7) FROM $db.p UNION SELECT ROUND(f * 1E7) FROM $db.x"))
                .containsExactly("1.2345678E7");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE c ADD INDEX k (p, n)",
                "CREATE INDEX k USING BTREE ON c (p, n) ALGORITHM=INPLACE LOCK=NONE"
            })
    void theIndexOfAForeignKeyGivesWayAfterADump(String statement) {
        node.apply(
                "CREATE TABLE p (id INT PRIMARY KEY)",
                "CREATE TABLE c (p INT, n INT, KEY k (p), KEY other (n), FOREIGN KEY (p) REFERENCES p (id))",
                statement);
        assertThat(definition("c")).contains("KEY `k` (`p`,`n`)");
        assertThatThrownBy(() -> node.apply("CREATE INDEX other ON c (n, p)")).hasMessageContaining("error 1061");
    }

    @Test
    void theReferencesOfMySql9BecomeForeignKeys() {
        node.apply("CREATE TABLE p (id INT PRIMARY KEY)");
        Entry.Sql create =
                node.sql("CREATE TABLE c (id INT KEY, up INT REFERENCES c, p INT REFERENCES $db.p ON DELETE CASCADE)");
        node.apply(InlineReferences.resolved(create, true));
        Entry.Sql alter = node.sql("ALTER TABLE c ADD COLUMN a INT REFERENCES p (id) ON UPDATE SET NULL AFTER id,"
                + " ADD (b INT REFERENCES p), ADD FOREIGN KEY (id) REFERENCES p");
        node.apply(InlineReferences.resolved(alter, true));

        assertThat(column("SHOW COLUMNS FROM $db.c")).containsExactly("id", "a", "up", "p", "b");
        assertThat(definition("c"))
                .contains(
                        "`c_ibfk_1` FOREIGN KEY (`up`) REFERENCES `c` (`id`)",
                        "`c_ibfk_2` FOREIGN KEY (`p`) REFERENCES `p` (`id`) ON DELETE CASCADE",
                        "`c_ibfk_3` FOREIGN KEY (`a`) REFERENCES `p` (`id`) ON UPDATE SET NULL",
                        "`c_ibfk_4` FOREIGN KEY (`b`) REFERENCES `p` (`id`)",
                        "`c_ibfk_5` FOREIGN KEY (`id`) REFERENCES `p` (`id`)");
    }

    @Test
    void aForeignKeyThatTheUpstreamsEngineIgnoredIsNotAddedToInnoDb() {
        node.apply("CREATE TABLE p (id INT PRIMARY KEY)", "CREATE TABLE c (p INT)");
        Entry.Sql alter = node.sql("ALTER TABLE c ADD FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE");
        assertThatThrownBy(() -> node.apply(Note.NOT_ATOMIC.on(alter, "")))
                .hasMessageContaining("ignores the foreign key");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            (n INT)                           | (1), (2)    | ADD id INT AUTO_INCREMENT KEY           | true
            (n INT)                           | (1), (2)    | ADD (id SERIAL)                         | true
            (n INT)                           | (1)         | ADD id SERIAL                           | false
            (n INT NOT NULL UNIQUE)           | (1), (2)    | ADD id SERIAL                           | false
            (n INT PRIMARY KEY) ENGINE=MyISAM | (1), (2)    | ADD id SERIAL                           | true
            (n INT)                           | (1), (2)    | CHANGE n id INT AUTO_INCREMENT KEY      | false
            (n INT)                           | (1), (NULL) | MODIFY n INT AUTO_INCREMENT KEY         | true
            (n INT)                           | (1), (2)    | AUTO_INCREMENT = 7                      | false
            (n INT)                           | (1)         | ADD d TEXT DEFAULT (LOWER(DATABASE()))  | true
            (n INT)                           | (1)         | ADD d INT DEFAULT (n + 1)               | false
            (n INT)                           | (1)         | ALTER n SET DEFAULT (CONNECTION_ID())   | false
            (n INT)                           | (1)         | MODIFY n INT DEFAULT (RAND())           | false
            """)
    void knowsWhichValuesItCannotArriveAt(String table, String rows, String change, boolean unrepeatable) {
        execute("CREATE TABLE t " + table, "INSERT INTO t VALUES " + rows);
        assertThat(node.plan("ALTER TABLE t " + change).whyUnrepeatable().isPresent())
                .isEqualTo(unrepeatable);
    }

    @Test
    void aRenamedCounterIsRecognisedAfterACrash() {
        execute("CREATE TABLE t (id SERIAL) ENGINE=MyISAM", "INSERT INTO t VALUES (1), (2)");
        String rename = "ALTER TABLE t CHANGE id uid BIGINT NOT NULL AUTO_INCREMENT";
        String evidence = node.plan(rename).evidence();
        node.apply(rename);
        assertThat(node.plan(rename).hasRunSince(evidence)).isTrue();
    }

    private String definition(String table) {
        return server.rows("SHOW CREATE TABLE " + database + "." + table).get(0).get(1);
    }
}
