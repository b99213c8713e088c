package io.drainer.mysql.sink.schema;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import io.drainer.model.table.CaseRule;
import io.drainer.spi.SchemaChange;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EvidenceIT extends PlannerFixture {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "RENAME TABLE a TO spare, b TO a, spare TO b -- swap",
                "RENAME TABLE a TO c, b TO a",
                "ALTER TABLE p EXCHANGE PARTITION p0 WITH TABLE a",
                "ALTER TABLE a ADD INDEX (x)",
                "ALTER TABLE a CHANGE x y INT, CHANGE y x INT AFTER id",
                "ALTER TABLE a DROP x, RENAME COLUMN y TO x, ADD y INT",
                "ALTER TABLE a RENAME TO c",
                "CREATE TABLE c LIKE a",
                "CREATE DEFINER=CURRENT_USER VIEW v AS SELECT 1",
                "CREATE DEFINER=CURRENT_USER PROCEDURE q() DO 1",
                "CREATE EVENT e ON SCHEDULE EVERY 1 DAY DISABLE DO DO 1"
            })
    void showsThatAStatementRanWhereASecondRunWouldDoHarm(String statement) {
        createTables();
        SchemaChange change = node.plan(statement);
        String before = change.evidence();
        execute("FLUSH TABLES a, b, p");
        node.apply("CREATE TABLE unrelated (a INT)");
        assertThat(node.plan(statement).evidence()).isEqualTo(before);

        change.run();
        change.finish();
        assertThat(node.plan(statement).evidence()).isNotEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"TRUNCATE a", "ALTER TABLE p TRUNCATE PARTITION p0", "DROP TABLE a, b", "DROP DATABASE $db"})
    void aStatementThatLeavesNoEvidenceCanRunTwice(String statement) {
        createTables();
        String before = node.plan(statement).evidence();
        node.apply(statement);
        assertThat(node.plan(statement).evidence()).isEqualTo(before);
        assertThat(node.plan(statement).hasRunSince("what an earlier release stored"))
                .isFalse();
        node.apply(statement);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE a ADD z INT",
                "ALTER TABLE a MODIFY y BIGINT",
                "CREATE INDEX i ON a (x)",
                "RENAME TABLE a TO c"
            })
    void anIndexMadeByHandIsNotTakenForTheStatement(String statement) {
        createTables();
        String before = node.plan(statement).evidence();
        execute("ALTER TABLE a ADD UNIQUE by_hand (y)");
        assertThat(node.plan(statement).hasRunSince(before)).isFalse();
        node.apply(statement);
        assertThat(node.plan(statement).hasRunSince(before)).isTrue();
    }

    @Test
    void readsTheEvidenceOfTheFirstRelease() {
        node.apply("CREATE TABLE a (x INT, KEY (x))");
        String definition =
                server.rows("SHOW CREATE TABLE " + database + ".a").get(0).get(1);
        String stored = Hashing.sha256()
                .newHasher()
                .putInt(definition.length())
                .putUnencodedChars(definition)
                .hash()
                .toString();
        SchemaChange change = node.plan("ALTER TABLE a ADD z INT");
        assertThat(change.hasRunSince(stored)).isFalse();
        change.run();
        assertThat(change.hasRunSince(stored)).isTrue();
    }

    @Test
    void everySwapLeavesItsOwnTrace() {
        createTables();
        String swap = "RENAME TABLE a TO spare, b TO a, spare TO b";
        for (String expected : List.of("2", "1", "2")) {
            String before = node.plan(swap).evidence();
            node.apply(swap);
            assertThat(node.plan(swap).evidence()).isNotEqualTo(before);
            assertThat(column("SELECT id FROM $db.a")).containsExactly(expected);
        }
        assertThat(claims).containsOnlyKeys(table("a"), table("b"), table("p"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            FLOAT        | (1.0000001)  | (1.0000002)
            DOUBLE       | (0.1)        | (0.10000000000000002)
            VARCHAR(5)   | ('a')        | ('A ')
            VARCHAR(5)   | (NULL)       | ('-')
            INT          | (1), (1)     | (2), (2)
            BIT(64)      | (POW(2, 63))  | (9223372036854775809)
            ENUM('','a') | (1)          | ('neither')
            JSON         | ('1')        | ('"1"')
            JSON         | (JSON_ARRAY(DATE '2020-01-01')) | (JSON_ARRAY('2020-01-01'))
            BLOB         | (x'ff')      | (x'fe')
            """)
    void anExchangeIsSeenHoweverLittleTheRowsDiffer(String type, String rows, String otherRows) {
        node.apply(
                "CREATE TABLE a (k INT, v %s)".formatted(type),
                "CREATE TABLE p (k INT, v %s) PARTITION BY HASH (k) PARTITIONS 1".formatted(type));
        execute("INSERT IGNORE INTO a (v) VALUES " + rows, "INSERT IGNORE INTO p (v) VALUES " + otherRows);
        SchemaChange exchange = node.plan("ALTER TABLE p EXCHANGE PARTITION p0 WITH TABLE a");
        String before = exchange.evidence();
        exchange.run();
        assertThat(exchange.evidence()).isNotEqualTo(before);
        exchange.run();
        assertThat(exchange.evidence()).isEqualTo(before);
    }

    @Test
    void checksumsGeometry() {
        node.apply("CREATE TABLE a (g POINT, h POINT)");
        execute("INSERT INTO a VALUES (POINT(1, 1), ST_SRID(POINT(1, 1), 4326))");
        SchemaChange swap = node.plan("ALTER TABLE a CHANGE h g POINT FIRST, CHANGE g h POINT");
        String before = swap.evidence();
        swap.run();
        assertThat(swap.evidence()).isNotEqualTo(before);
    }

    @Test
    void namesWhatItWritesRefersToAndLeaves() {
        SchemaChange create =
                node.plan("CREATE TABLE c (a INT, FOREIGN KEY (a) REFERENCES p (a), FOREIGN KEY (a) REFERENCES c (a))");
        assertThat(create.written()).containsExactly(table("c"));
        assertThat(create.referenced()).containsExactly(table("p"));
        SchemaChange rename = node.plan("RENAME TABLE a TO via, via TO old, b TO a");
        assertThat(rename.written()).containsExactlyInAnyOrder(table("a"), table("b"), table("old"));
        assertThat(rename.finish()).containsExactly(table("b"));
        assertThat(node.plan("ALTER TABLE a RENAME TO a").finish()).isEmpty();
    }

    @Test
    void foldsNamesByTheDownstreamsRule() {
        SchemaPlanner planner =
                new SchemaPlanner(node.connection(), CaseRule.IGNORED, PlanningNode.ROW_SETTINGS, Map.of());
        SchemaChange rename = planner.plan(node.sql("RENAME TABLE A TO Via, via TO B"), node);
        assertThat(rename.written()).containsExactlyInAnyOrder(table("a"), table("b"));
    }

    private void createTables() {
        String columns = " (id INT AUTO_INCREMENT PRIMARY KEY, x INT, y INT)";
        node.apply(
                "CREATE TABLE a" + columns,
                "CREATE TABLE b" + columns,
                "CREATE TABLE p" + columns + " PARTITION BY HASH (id) PARTITIONS 1");
        execute("INSERT INTO a VALUES (1, 10, 20)", "INSERT INTO b VALUES (2, 0, 0)", "INSERT INTO p VALUES (3, 0, 0)");
    }
}
