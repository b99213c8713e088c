package io.drainer.it.exact;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.engine.node.Outcome;
import io.drainer.it.fixture.ReplicationTest;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.TcpProxy;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.Verdict;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The binlog tells no signs and no character sets here. The columns that differ have one size in bytes, unless a test is about
 * sizes, so that no row shows a value to be misread.
 */
@Timeout(120)
final class BareRowsIT extends ReplicationTest {
    private static final String SHAPE = "(id INT PRIMARY KEY, n INT, s TEXT) CHARSET latin1";

    BareRowsIT() {
        super(ServerKind.MARIADB, ServerKind.MYSQL);
    }

    @Test
    void checkNamesEachTableWhoseValuesWouldBeMisread() {
        start();
        write(
                "CREATE TABLE sign (c INT UNSIGNED)",
                "CREATE TABLE letters (c TEXT CHARSET cp1251)",
                "CREATE TABLE ids (c UUID)",
                "CREATE TABLE document (c LONGTEXT CHARSET utf8mb4)",
                "CREATE TABLE hashed (c TEXT UNIQUE) CHARSET latin1",
                "CREATE TABLE alike (n INT(3), c VARCHAR(9) COLLATE utf8mb4_uca1400_ai_ci, j JSON, k JSON)");
        tamper(
                "CREATE TABLE sign (c INT)",
                "CREATE TABLE letters (c TEXT CHARSET latin1)",
                "CREATE TABLE ids (c BINARY(16))",
                "CREATE TABLE document (c JSON)",
                "CREATE TABLE hashed (c TEXT, more BIGINT) CHARSET latin1",
                "CREATE TABLE alike (n INT, c VARCHAR(9) COLLATE utf8mb4_0900_ai_ci, j JSON, k LONGTEXT CHARSET utf8mb4)");
        drainer.startFromNow();

        Verdict verdict = WiredNode.check(drainer).verdicts().get(CheckName.TABLES);

        assertThat(verdict.level()).isEqualTo(Verdict.Level.FAIL);
        assertThat(verdict.message())
                .contains(
                        "is signed and the upstream's is unsigned",
                        "text in cp1251",
                        "UUID",
                        ".document",
                        "DB_ROW_HASH_1")
                .doesNotContain(".alike");
    }

    @Test
    void ddlThatIsStillToComeAccountsForOtherSignsAndCharacterSets() {
        start("CREATE TABLE t " + SHAPE);
        write(
                "INSERT INTO t VALUES (1, -1, 'é')",
                "UPDATE t SET n = 1",
                "ALTER TABLE t MODIFY n INT UNSIGNED",
                "INSERT INTO t VALUES (2, 4294967295, 'é')",
                "ALTER TABLE t CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_bin",
                "INSERT INTO t VALUES (3, 2147483648, '😀')");

        WiredNode.catchUp(drainer);

        assertEqualSides();
    }

    @ParameterizedTest
    @ValueSource(strings = {"MODIFY n INT UNSIGNED", "CONVERT TO CHARACTER SET cp1251"})
    @Tag("long")
    void anAlterThatIsLeftOutStopsTheRowsAfterItUntilItIsMadeByHand(String change) {
        start("CREATE TABLE t " + SHAPE);
        drainer.set("syncer.sync-ddl", false);
        write("INSERT INTO t VALUES (1, 1, 'a')", "ALTER TABLE t " + change, "INSERT INTO t VALUES (2, 2, 'b')");

        assertThat(stop(WiredNode.run(drainer)).problem()).contains("which the binlog does not say");
        assertThat(downstreamColumn("id", "t")).containsExactly("1");

        tamper("ALTER TABLE t " + change);
        WiredNode.catchUp(drainer);
        assertEqualSides();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ALTER TABLE u ADD s TEXT", "ALTER TABLE u MODIFY s TEXT"})
    void oneStatementGivesTheSidesOtherCharacterSetsWhereTheirDefaultsDiffer(String statement) {
        start();
        write("ALTER DATABASE CHARACTER SET cp1251");
        String columns = statement.contains("ADD") ? "(n INT)" : "(s TEXT CHARSET latin1)";
        write("CREATE TABLE u " + columns);
        tamper("CREATE TABLE u " + columns);
        drainer.startFromNow();
        try (WiredNode.Running node = WiredNode.start(drainer)) {
            write("CREATE TABLE first (s TEXT)", "INSERT INTO first VALUES ('я')");
            node.await(
                    "the checks",
                    () -> downstream.column("SHOW TABLES FROM " + database).contains("first"));
            write(statement, "INSERT INTO u (s) VALUES ('я')");

            assertThat(stop(node.awaitEnd()).problem()).contains("text in latin1 and the upstream's is text in cp1251");
        }
        assertThat(downstreamColumn("s", "u")).isEmpty();
        // A new table is given the default of the upstream's database.
        assertThat(downstreamColumn("s", "first")).containsExactly("я");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TABLE s_3 (id INT PRIMARY KEY, n INT UNSIGNED, s TEXT) CHARSET latin1",
                "ALTER TABLE s_1 MODIFY n INT UNSIGNED"
            })
    @Tag("long")
    void aMergedTableOfAnotherSignStopsTheNode(String statement) {
        start();
        write("CREATE TABLE s_1 " + SHAPE, "CREATE TABLE s_2 " + SHAPE);
        tamper("CREATE TABLE s " + SHAPE);
        drainer.startFromNow().append("""
                [[syncer.table-migrate-rule]]
                source = { schema = "%s", table = "s_*" }
                target = { table = "s" }
                """.formatted(database));
        try (WiredNode.Running node = WiredNode.start(drainer)) {
            write(
                    "ALTER TABLE s_1 MODIFY s MEDIUMTEXT",
                    "INSERT INTO s_2 VALUES (1, 1, 'wider is no harm')",
                    "ALTER TABLE s_2 MODIFY s MEDIUMTEXT");
            node.await("the first row", () -> downstreamColumn("id", "s").size() == 1);
            write(
                    statement,
                    statement.contains("s_3")
                            ? "INSERT INTO s_3 VALUES (2, 4294967295, '')"
                            : "INSERT INTO s_2 VALUES (2, -1, '')");

            assertThat(stop(node.awaitEnd()).problem()).contains("signed");
        }
        assertThat(downstreamColumn("id", "s")).containsExactly("1");
    }

    @Test
    @Tag("long")
    void theSizeOfAVarcharSpeaksWhenTheUpstreamCannot() {
        start("CREATE TABLE held (id INT PRIMARY KEY)", "CREATE TABLE t (s VARCHAR(8)) CHARSET latin1");
        try (TcpProxy proxy = TcpProxy.to(upstream)) {
            tamper("INSERT INTO held VALUES (1)");
            write("INSERT INTO held VALUES (1)", "INSERT INTO t VALUES ('Ã©')");
            try (WiredNode.Running node = WiredNode.start(drainer.upstreamVia(proxy))) {
                assertThat(node.awaitEnd()).isInstanceOf(Outcome.Stopped.class);
            }
        }
        tamper("DELETE FROM held", "ALTER TABLE t CONVERT TO CHARACTER SET utf8mb4");

        assertThat(stop(WiredNode.recover(drainer)).problem()).contains("another size in bytes");
        assertThat(downstreamColumn("s", "t")).isEmpty();

        tamper("ALTER TABLE t CONVERT TO CHARACTER SET latin1");
        assertThat(WiredNode.recover(drainer)).isInstanceOf(Outcome.Done.class);
        assertEqualSides();
    }

    @Test
    @Tag("long")
    void columnsThatAreWiderDownstreamTakeTheirValues() {
        start();
        write("CREATE TABLE t (n TINYINT UNSIGNED, s VARCHAR(8)) CHARSET latin1");
        tamper("CREATE TABLE t (n BIGINT UNSIGNED, s VARCHAR(32)) CHARSET latin1");
        drainer.startFromNow();
        write("INSERT INTO t VALUES (255, 'é')");

        WiredNode.catchUp(drainer);

        assertThat(downstreamColumn("CONCAT(n, s)", "t")).containsExactly("255é");
    }

    /** Runs the statements on both sides, and has the node start after them. */
    private void start(String... statements) {
        upstream.execute("ALTER DATABASE " + database + " CHARACTER SET latin1");
        downstream.execute("CREATE DATABASE " + database + " CHARACTER SET latin1");
        write(statements);
        tamper(statements);
        drainer.startFromNow();
    }

    private static DrainerException stop(Outcome outcome) {
        assertThat(outcome).isInstanceOf(Outcome.Stopped.class);
        DrainerException reason = ((Outcome.Stopped) outcome).reason();
        assertThat(reason.code()).as(reason.getMessage()).isEqualTo(ErrorCode.TABLE_MISMATCH);
        return reason;
    }
}
