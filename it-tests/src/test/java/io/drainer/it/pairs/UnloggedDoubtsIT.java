package io.drainer.it.pairs;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import io.drainer.app.WiredNode;
import io.drainer.checkpoint.TableName;
import io.drainer.it.fixture.Polling;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What MariaDB's binlog leaves open, and a node that is behind cannot see in the upstream's table either. */
@Tag("long")
final class UnloggedDoubtsIT extends PairTest {
    private static final String[] CASCADE = {
        "CREATE TABLE child (p INT, CONSTRAINT k FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE)",
        "INSERT INTO child VALUES (1)",
        "DELETE FROM parent"
    };

    UnloggedDoubtsIT() {
        super(Pair.MARIADB_TO_MYSQL);
    }

    @ParameterizedTest
    @CsvSource({
        "ALTER TABLE child ENGINE = InnoDB, child",
        "RENAME TABLE child TO moved, moved",
        "ALTER TABLE child RENAME moved, moved"
    })
    void aKeyThatMyIsamIgnoredStopsTheNodeUntilTheTableIsCopied(String change, String table) {
        createChildUnder("SET default_storage_engine = MyISAM");
        write(change);

        assertStops("lacks the cascading foreign key k", "drainer recopy " + database + "." + table);
        WiredNode.recopy(drainer, new TableName(database, table));
        assertEndsEqual();
    }

    @Test
    void aKeyThatActedBeforeAConversionToMyIsamStopsTheNodeUntilTheTableIsCopied() {
        createChildUnder("SET timestamp = UNIX_TIMESTAMP() - 60");
        write("ALTER TABLE child DROP FOREIGN KEY k", "ALTER TABLE child ENGINE = MyISAM");

        assertStopsAndSkip("unknown whether its cascading foreign key acted");
        WiredNode.recopy(drainer, new TableName(database, "child"));
        assertEndsEqual();
    }

    @Test
    void anOrdinaryKeyIsRebuiltRenamedAndDropped() {
        createChildUnder("DO 0");
        write(
                "ALTER TABLE child ENGINE = InnoDB",
                "CREATE TABLE loose (n INT) ENGINE = MyISAM",
                "RENAME TABLE child TO moved, loose TO plain",
                "ALTER TABLE moved DROP FOREIGN KEY k, ENGINE = InnoDB");

        assertEndsEqual();
    }

    @Test
    void aTemporaryTableIsNotTakenForTheRealOneThatItHides() {
        write("CREATE TABLE t (n INT)", "CREATE TABLE live (n INT)", "CREATE TABLE next (m INT)");
        String young =
                "SELECT 1 FROM information_schema.tables WHERE table_schema = ? AND create_time > NOW() - INTERVAL 2 SECOND";
        Polling.until(() -> upstream.column(young, database).isEmpty(), () -> "the tables do not age");
        write("RENAME TABLE live TO old", "RENAME TABLE next TO live", "DROP TABLE old");
        assertEndsEqual();

        write("CREATE TEMPORARY TABLE t (n INT)", "RENAME TABLE t TO u");

        assertStopsAndSkip("must have renamed a temporary table");
        assertEndsEqual();
    }

    @Test
    void aReplacementWhoseDropIsFilteredOutLeavesTheTable() {
        drainer.append("""
                [[syncer.table-migrate-rule]]
                source = { schema = '%s', table = 't' }
                binlog-filter-rule = ['keep']
                [syncer.binlog-filter-rule.keep]
                ignore-sql = ['^DROP']
                """.formatted(database));
        write("CREATE TABLE t (n INT)", "INSERT INTO t VALUES (1)", "CREATE OR REPLACE TABLE t (m INT)");

        assertStops("already exists");
        assertThat(downstreamColumn("n", "t")).isEqualTo(List.of("1"));
    }

    @Test
    void aBackslashThatTheLoggedModesDoNotExplainStopsTheNode() {
        write(
                "CREATE TABLE t (n INT)",
                "INSERT INTO t VALUES (1)",
                "SET sql_mode = NO_BACKSLASH_ESCAPES",
                "SET STATEMENT sql_mode = '' FOR ALTER TABLE t ADD s CHAR(9) DEFAULT 'a\\nb'");

        assertStopsAndSkip("has a backslash");
        tamper("ALTER TABLE t ADD s CHAR(9) DEFAULT 'a\\\\nb'");
        assertEndsEqual();
    }

    private void createChildUnder(String setting) {
        write("CREATE TABLE parent (id INT PRIMARY KEY)", "INSERT INTO parent VALUES (1)");
        write(ObjectArrays.concat(setting, CASCADE));
    }
}
