package io.drainer.mysql.ddl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Ddl.Change;
import io.drainer.model.statement.Name;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DdlReaderTest {
    private static final Map<String, String> MYSQL = Map.of("character_set_client", "255", "sql_mode", "0");

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            create table t(a int)                                            | db    | t
            CREATE TABLE /*!32312 IF NOT EXISTS*/`tight`(`id`INT)            | db    | tight
            /* DROP TABLE x */ CREATE/**/TABLE other . `dot.ted` (a INT)     | other | dot.ted
            CREATE TABLE `a``b` (a INT)                                      | db    | a`b
            CREATE TABLE 1e (2x INT)                                         | db    | 1e
            CREATE TABLE like.select (a INT)                                 | like  | select
            CREATE TABLE `订单 é` (a INT)                                     | db    | 订单 é
            CREATE TABLE /*!080400 t */ (a INT)                              | db    | t
            CREATE TABLE /*!800001c */ (a INT)                               | db    | 1c
            CREATE TABLE /* 99999 (* x *) it's */ t (a INT)                  | db    | t
            CREATE TABLE /*T! it's */ t (a NEW_TYPE <=> {x}) FUTURE OPTION   | db    | t
            CREATE TABLE t (a INT COMMENT 'SELECT \\' ; ', b INT DEFAULT 1--1) | db  | t
            """)
    void findsTheNameWhateverSurroundsIt(String text, String schema, String table) {
        assertThat(((Ddl.CreateTable) read(text)).table().value()).isEqualTo(new TableName(schema, table));
    }

    @Test
    void skipsLineComments() {
        Ddl ddl = read("-- BEGIN\n\taLtEr # it's\r\nTaBlE t ADD b INT -- , RENAME TO u");
        assertThat(ddl).isInstanceOfSatisfying(Ddl.ChangeTable.class, change -> {
            assertThat(change.table().value()).hasToString("db.t");
            assertThat(change.newName()).isNull();
        });
    }

    @Test
    void honoursTheSqlMode() {
        Map<String, String> session = Map.of("sql_mode", Integer.toString(1 << 2 | 1 << 20));
        Ddl ddl = DdlReader.read(sql("ALTER TABLE \"a\"\"b\" COMMENT 'c:\\', RENAME \"x\\\"", UTF_8, session));
        assertThat(((Ddl.ChangeTable) ddl).table().value().table()).isEqualTo("a\"b");
        assertThat(((Ddl.ChangeTable) ddl).newName().value().table()).isEqualTo("x\\");
    }

    /** The first letter of each name ends in the byte of a backtick, and the second in that of a backslash. */
    @ParameterizedTest
    @CsvSource({"GBK, 28, 0x9060905C", "GB18030, 248, 0x9060905C", "Shift_JIS, 13, 0x8360955C", "Big5, 1, 0xB360B35C"})
    void stepsOverSecondBytes(String charsetName, String collation, long letters) {
        Charset charset = Charset.forName(charsetName);
        String name = new String(ByteBuffer.allocate(4).putInt((int) letters).array(), charset);
        String text = "ALTER TABLE `%1$s` COMMENT '%1$s', RENAME TO x%1$s".formatted(name);
        Ddl ddl = DdlReader.read(sql(text, charset, Map.of("character_set_client", collation)));
        assertThat(((Ddl.ChangeTable) ddl).table().value().table()).isEqualTo(name);
        assertThat(((Ddl.ChangeTable) ddl).newName().value().table()).isEqualTo("x" + name);
    }

    @Test
    void readsLatin1AsMySqlDoes() {
        Ddl ddl = DdlReader.read(sql("TRUNCATE `\u0080\u0081é`", ISO_8859_1, Map.of("character_set_client", "8")));
        assertThat(((Ddl.ChangeTable) ddl).table().value().table()).isEqualTo("€\u0081é");
    }

    @Test
    void tidbCommentsCountOnlyFromTidb() {
        String text = "/*T![feature] DROP TABLE t */";
        assertThat(DdlReader.read(sql(text, UTF_8, Map.of()))).isInstanceOf(Ddl.Drop.class);
        assertThat(read(text)).isInstanceOf(Ddl.Irrelevant.class);
    }

    @Test
    void resolvesUnqualifiedNamesAsTheServerDoes() {
        Ddl.ChangeTable alter = (Ddl.ChangeTable)
                read("ALTER TABLE o.t ADD FOREIGN KEY (a) REFERENCES p (a), RENAME INDEX i TO j, RENAME u");
        assertThat(alter.parents()).extracting(Name::value).containsExactly(new TableName("o", "p"));
        assertThat(alter.newName().value()).hasToString("db.u");
        Ddl.ChangeTable exchange = (Ddl.ChangeTable) read("ALTER TABLE o.t EXCHANGE PARTITION p WITH TABLE x");
        assertThat(exchange.partner().value()).hasToString("db.x");
        assertThat(((Ddl.Database) read("ALTER DATABASE DEFAULT CHARSET latin1")).name())
                .isEqualTo("db");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ALTER TABLE t ADD truncate INT, ADD import INT           | ALTER              | false
            ALTER TABLE t ALGORITHM=COPY, TRUNCATE PARTITION p1      | TRUNCATE_PARTITION | false
            ALTER TABLE t DROP PARTITION p0, p1                      | DROP_PARTITION     | false
            ALTER TABLE t IMPORT TABLESPACE                          | REPLACE_FILES      | false
            ALTER TABLE t CHANGE a A BIGINT, CHANGE b c INT          | ALTER              | false
            ALTER TABLE t RENAME COLUMN a TO b, RENAME COLUMN B TO a | ALTER              | true
            ALTER TABLE t DROP a, CHANGE COLUMN b a INT, ADD b INT   | ALTER              | true
            CREATE UNIQUE INDEX i USING BTREE ON t (a)               | CREATE_INDEX       | false
            DROP INDEX `PRIMARY` ON t                                | DROP_INDEX         | false
            """)
    void tellsChangesApart(String text, Change change, boolean reusesColumnName) {
        Ddl.ChangeTable ddl = (Ddl.ChangeTable) read(text);
        assertThat(ddl.table().value()).hasToString("db.t");
        assertThat(ddl.change()).isEqualTo(change);
        assertThat(ddl.reusesColumnName()).isEqualTo(reusesColumnName);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            CREATE TABLE t (a TEXT CHARSET latin1) COMMENT 'COLLATE x' PARTITION BY KEY (a) | true
            CREATE TABLE t (a INT) /*!40101 DEFAULT CHARSET=latin1 */                       | false
            CREATE TABLE t (a INT) COLLATE latin1_bin                                       | false
            CREATE TABLE t (LIKE u)                                                         | false
            """)
    void knowsWhetherATableInheritsItsCharacterSet(String text, boolean inherits) {
        assertThat(((Ddl.CreateTable) read(text)).inheritsAfter() != null).isEqualTo(inherits);
    }

    @Test
    void takesADefinitionThatTheServerWroteAsUtf8() {
        String text = "CREATE TABLE `表` (\n  `a` char(1) DEFAULT '\\''\n) START TRANSACTION DEFAULT CHARSET=gbk";
        Map<String, String> session = Map.of("character_set_client", "28", "sql_mode", Integer.toString(1 << 20));
        Ddl.CreateTable create = (Ddl.CreateTable) DdlReader.read(ServerWritten.corrected(sql(text, UTF_8, session)));
        assertThat(create.table().value()).hasToString("db.表");
        assertThat(create.startTransaction()).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE OR REPLACE ALGORITHM=MERGE DEFINER=`a`@`%` SQL SECURITY DEFINER VIEW `db`.`表```(`列`, `b`)",
                "CREATE DEFINER=`a`@`%` PROCEDURE IF NOT EXISTS `表```"
            })
    void bringsAHeadThatTheServerWroteIntoTheBodysCharacterSet(String head) {
        String body = head.contains("VIEW") ? " AS SELECT '中', 2" : "() SELECT '中'";
        byte[] logged = Bytes.concat(head.getBytes(UTF_8), body.getBytes(Charset.forName("GBK")));
        Entry.Sql sql = ServerWritten.corrected(
                new Entry.Sql(new Value.Bytes(logged), "db", Map.of("character_set_client", "28")));
        assertThat(Statements.text(sql)).isEqualTo(head + body);
        assertThat(((Ddl.Define) DdlReader.read(sql)).name().value()).hasToString("db.表`");
    }

    @Test
    void editsKeepTokensApartAndCommentsPaired() {
        Entry.Sql sql = sql("TRUNCATE`a`/*!50000 .t*/", UTF_8, MYSQL);
        Name name = ((Ddl.ChangeTable) DdlReader.read(sql)).table();
        assertThat(Statements.text(
                        new SqlEditor(sql).replace(name.tokens(), "x").result()))
                .isEqualTo("TRUNCATE x/*!50000 */");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            CREATE TABLE t (a INT COMMENT 'x      | a quotation does not end
            DROP /* TABLE t                       | a comment does not end
            DROP TABLE                            | a name was expected
            RENAME TABLE a b                      | TO was expected
            CREATE TABLE t (a INT); DROP TABLE u  | a second statement follows
            """)
    void refusesWhatItCannotRead(String text, String reason) {
        assertThatThrownBy(() -> read(text))
                .isInstanceOf(DrainerException.class)
                .hasMessageContaining("UNDECODABLE_EVENT")
                .hasMessageContaining(reason);
    }

    @Test
    void refusesPastItsLimits() {
        assertThatThrownBy(() -> read("DROP TABLE " + "x".repeat(100_000))).hasMessageContaining("longer than 2048");
        Entry.Sql deep = sql("CREATE VIEW v AS SELECT " + "(".repeat(100_000), UTF_8, MYSQL);
        assertThatThrownBy(() -> BodyReader.mentions(deep, (Ddl.Define) DdlReader.read(deep)))
                .hasMessageContaining("nested more than 1000");
    }

    private static Ddl read(String text) {
        return DdlReader.read(sql(text, UTF_8, MYSQL));
    }

    private static Entry.Sql sql(String text, Charset charset, Map<String, String> session) {
        return new Entry.Sql(new Value.Bytes(text.getBytes(charset)), "db", session);
    }
}
