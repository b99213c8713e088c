package io.drainer.it.exact;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.drainer.it.fixture.SharedServers;
import io.drainer.model.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** Changes that do harm when they run twice, or not at all, with a crash before and after each write of the applier. */
final class CrashStepsIT extends LocalNodeTest {
    @Test
    void aRenameSwap() {
        write("CREATE TABLE a (n INT)", "CREATE TABLE b (n INT)", "INSERT INTO a VALUES (1)");
        assertThat(crashAtEveryStep(round -> List.of("RENAME TABLE a TO c, b TO a, c TO b")))
                .containsAll(ddlSteps());
    }

    @Test
    void aRenameOutOfTheFilterOntoTheLastOnesName() {
        String attic = database + "_attic";
        write("CREATE DATABASE " + attic, "CREATE TABLE " + attic + ".t (n INT)", "CREATE TABLE t (n INT)");
        String rotate = "RENAME TABLE %1$s.t TO %1$s.t_%2$d, t TO %1$s.t";
        List<String> steps = crashAtEveryStep(round -> List.of(
                rotate.formatted(attic, round), "CREATE TABLE t (n INT)", "INSERT INTO t VALUES (" + round + ")"));

        assertThat(steps).containsAll(ddlSteps());
        assertThat(downstream.number("SELECT n FROM " + attic + ".t")).isEqualTo(steps.size() - 1);
    }

    @Test
    void anExchangeOfAPartition() {
        write(
                "CREATE TABLE parts (n INT) PARTITION BY HASH (n) PARTITIONS 1",
                "CREATE TABLE plain (n INT)",
                "INSERT INTO parts VALUES (1)",
                "INSERT INTO plain VALUES (2)");
        crashAroundTheStatement(round -> List.of("ALTER TABLE parts EXCHANGE PARTITION p0 WITH TABLE plain"));
    }

    @Test
    void anUnnamedIndex() {
        write("CREATE TABLE t (n INT)");
        crashAroundTheStatement(round -> List.of("ALTER TABLE t ADD INDEX (n)"));
    }

    @Test
    void aTruncateBetweenRows() {
        write("CREATE TABLE t (n INT)", "INSERT INTO t VALUES (-1)");
        crashAroundTheStatement(round -> List.of("TRUNCATE t", "INSERT INTO t VALUES (" + round + ")"));
    }

    @Test
    void aCreateSelect() {
        write("CREATE TABLE t (n INT)", "INSERT INTO t VALUES (1), (1), (2)");
        assertThat(crashAtEveryStep(round -> List.of("CREATE TABLE copy_" + round + " SELECT * FROM t")))
                .containsAll(ddlSteps())
                .contains("before TableConnection.commit", "after TableConnection.commit");
    }

    @Test
    void rowsOfAKeyedMyIsamTable() {
        write(
                "CREATE TABLE t (id INT PRIMARY KEY, u INT UNIQUE) ENGINE = MyISAM",
                "INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)");
        assertThat(crashAtEveryStep(round -> List.of("UPDATE t SET id = id + 1, u = u + 1 ORDER BY id DESC")))
                .contains("before Write.run", "after Write.run", "after TableConnection.commit");
    }

    @Test
    void rowsOfAKeylessMyIsamTableAreNeverWrittenTwice() {
        write("CREATE TABLE t (n INT) ENGINE = MyISAM");
        node.catchUp();
        write("INSERT INTO t VALUES (1)");

        assertThat(node.catchUpOrCrash(Crashes.atSecond("after Write.run"))).isPresent();

        assertStops(ErrorCode.REPLAY_UNSAFE, database + ".t");
        assertThat(downstream.number("SELECT COUNT(*) FROM " + database + ".t")).isOne();
    }

    @Test
    void anXaTransactionOutlivesRestartsAndTheRelayFolder() {
        write("CREATE TABLE t (n INT)");
        String kept = prepare("INSERT INTO t VALUES (1), (1)");
        String undone = prepare("INSERT INTO t VALUES (2)");
        String late = prepare("SET binlog_transaction_compression = ON", "INSERT INTO t VALUES (3)");
        write("INSERT INTO t VALUES (4)");
        assertEndsEqual();

        write("XA COMMIT " + kept, "XA ROLLBACK " + undone);
        assertThat(node.catchUpOrCrash("before TableConnection.commit"::equals)).isPresent();
        node.loseFolder();
        assertEndsEqual();

        write("XA COMMIT " + late);
        node.loseFolder();
        assertEndsEqual();
        assertThat(downstream.column("SELECT n FROM " + database + ".t ORDER BY n"))
                .containsExactly("1", "1", "3", "4");
    }

    /** The last statement is the transaction's. Returns its XID. */
    private String prepare(String... statements) {
        String xid = "'" + SharedServers.uniqueName("xid") + "'";
        List<String> all = Lists.newArrayList(statements);
        all.add(all.size() - 1, "XA START " + xid);
        all.addAll(List.of("XA END " + xid, "XA PREPARE " + xid));
        write(all.toArray(String[]::new));
        return xid;
    }

    /** The two crashes after which only the server's own state tells whether the statement has run. */
    private void crashAroundTheStatement(IntFunction<List<String>> statements) {
        node.catchUp();
        List<String> steps = List.of("before SchemaChange.run", "after SchemaChange.run");
        for (String step : steps) {
            write(statements.apply(steps.indexOf(step)).toArray(String[]::new));
            assertThat(node.catchUpOrCrash(step::equals)).contains(step);
            assertEndsEqual();
        }
    }

    private static List<String> ddlSteps() {
        return List.of(
                "before CheckpointStore.revise",
                "after CheckpointStore.revise",
                "before SchemaChange.run",
                "after SchemaChange.run");
    }

    /**
     * Has the upstream run the statements once for each step that applying them takes, and crashes the node at that step.
     * Its recovery crashes too, at its first write. Returns the steps.
     */
    private List<String> crashAtEveryStep(IntFunction<List<String>> statements) {
        node.catchUp();
        List<String> steps = new ArrayList<>();
        while (true) {
            write(statements.apply(steps.size()).toArray(String[]::new));
            Optional<String> crash = node.catchUpOrCrash(Crashes.atStep(steps.size()));
            crash.ifPresent(unused -> node.catchUpOrCrash(Crashes.atStep(1)));
            assertEndsEqual();
            if (crash.isEmpty()) {
                return steps;
            }
            steps.add(crash.get());
        }
    }
}
