package io.drainer.engine.apply;

import static io.drainer.engine.apply.ApplierFixture.T;
import static io.drainer.engine.apply.ApplierFixture.rows;
import static io.drainer.engine.apply.ApplierFixture.sql;
import static io.drainer.engine.apply.ApplierFixture.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Progress;
import io.drainer.spi.WriteMode;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Plays a stream once for each step that applying it takes, and fails at that step, and again during the recovery. */
@ParameterizedClass(name = "{0}, store in the downstream: {1}")
@CsvSource({"CRASH, true", "CRASH, false", "OUTAGE, true", "OUTAGE, false"})
record ExactlyOnceTest(Steps.Failure failure, boolean storeIsDownstream) {
    @Test
    void readersSeeOnlyWholeTransactionsEvenOfThoseThatComeInSlices() {
        Set<String> steps = failAtEveryStep(
                node -> {
                    node.batchRows = 2;
                    node.receive(rows(T, 1));
                    node.receive(rows(T, 2));
                    node.receive(rows(T, 3, 4), rows(T, 5, 6), rows(T, 7));
                    node.receive();
                },
                node -> assertThat(node.stored(T).size()).isIn(0, 1, 2, 7),
                node -> {
                    assertThat(node.stored(T)).containsExactly(1L, 2L, 3L, 4L, 5L, 6L, 7L);
                    assertThat(node.tables.modes.values()).containsOnly(WriteMode.EXACT);
                });

        assertThat(steps).contains("after row", "before commit", "after commit", "before save", "after save");
    }

    @Test
    void aStatementBetweenRowsRunsOnce() {
        String swap = "RENAME TABLE t TO old, u TO t, old TO u";
        Set<String> steps = failAtEveryStep(
                node -> {
                    node.receive(sql("CREATE TABLE u (n INT)"));
                    node.receive(rows(T, 1));
                    node.receive(sql(swap));
                    node.receive(rows(T, 2));
                },
                node -> {},
                node -> {
                    assertThat(node.tables.executed).containsExactly("CREATE TABLE u (n INT)", swap);
                    assertThat(node.tables.rows).isEqualTo(Map.of(T, List.of(2L), table("u"), List.of(1L)));
                    assertThat(node.store.claims()).containsOnlyKeys(T, table("u"));
                });

        assertThat(steps).contains("before DDL", "after DDL");
    }

    @Test
    void eachStatementOfATransactionRunsOnceAndItsRowsFollow() {
        Set<String> steps = failAtEveryStep(
                node -> {
                    node.batchRows = 1;
                    node.receive(
                            sql("TRUNCATE t"), sql("CREATE TABLE u (n INT)"), rows(table("u"), 1), rows(table("u"), 2));
                },
                node -> {},
                node -> {
                    assertThat(node.tables.executed).containsExactly("TRUNCATE t", "CREATE TABLE u (n INT)");
                    assertThat(node.stored(table("u"))).containsExactly(1L, 2L);
                });

        assertThat(steps).contains("after DDL", "after row", "after commit");
    }

    @Test
    void rowsThatCannotBeRolledBackAreReplayed() {
        TableName plain = table("plain");
        Set<String> steps = failAtEveryStep(
                node -> {
                    node.batchRows = 2;
                    node.tables.create(plain, "n");
                    node.tables.nonTransactional.add(plain);
                    node.receive(rows(T, 1), rows(plain, 2, 3), rows(plain, 4));
                    node.receive(rows(T, 5));
                },
                node -> {},
                node -> {
                    assertThat(node.tables.rows).isEqualTo(Map.of(T, List.of(1L, 5L), plain, List.of(2L, 3L, 4L)));
                    assertThat(node.tables.modes).containsEntry(5L, WriteMode.EXACT);
                });

        assertThat(steps).contains("after row", "after commit");
    }

    @ParameterizedTest
    @EnumSource
    void aLogGetsEveryEntryOnce(FakeLogSink.Recovery recovery) {
        Set<String> steps = failAtEveryStep(
                node -> {
                    node.sink = new FakeLogSink(node.steps, recovery);
                    node.batchRows = 2;
                    node.receive(rows(T, 1, 2), rows(T, 3));
                    node.receive();
                    node.receive(rows(T, 4, 5), rows(T, 6));
                    node.receive(sql("DROP TABLE t"));
                },
                node -> {},
                node -> assertThat(((FakeLogSink) node.sink).entries).isEqualTo(node.received));

        assertThat(steps).contains("after append", "before commit", "after commit", "after save");
    }

    /** Returns the steps that were made to fail. */
    private Set<String> failAtEveryStep(
            Consumer<ApplierFixture> stream, Consumer<ApplierFixture> afterFailure, Consumer<ApplierFixture> atTheEnd) {
        Set<String> failed = new HashSet<>();
        for (int step = 0; ; step++) {
            ApplierFixture node = new ApplierFixture();
            node.storeIsDownstream = storeIsDownstream;
            stream.accept(node);
            node.steps.failAt(step, failure);
            int stepOfRecovery = step % 7;

            node.applyThroughFailures(() -> {
                afterFailure.accept(node);
                if (node.steps.failed.size() == 1) {
                    node.steps.failAt(stepOfRecovery, failure);
                }
            });

            atTheEnd.accept(node);
            Progress end = node.relay.end();
            assertThat(node.checkpoint().progress()).isEqualTo(end);
            assertThat(node.checkpoint().isInDoubtAt(end)).isFalse();
            if (node.steps.failed.isEmpty()) {
                return failed;
            }
            failed.addAll(node.steps.failed);
        }
    }
}
