package io.drainer.engine.apply;

import static io.drainer.engine.apply.ApplierFixture.T;
import static io.drainer.engine.apply.ApplierFixture.rows;
import static io.drainer.engine.apply.ApplierFixture.sql;
import static io.drainer.engine.apply.ApplierFixture.table;
import static io.drainer.engine.apply.ApplierFixture.through;
import static io.drainer.engine.apply.ApplierFixture.transaction;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.TransactionId;
import io.drainer.relay.RelayAppender;
import io.drainer.state.ResumeState;
import io.drainer.state.ResumeState.ReplayWindow;
import io.drainer.state.Skips;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A transaction is applied while it is received. Two rows make a slice. */
class OverlapTest {
    private static final Entry COMMIT = new Entry.Commit();
    private static final TableName OTHER = table("other");

    private final ApplierFixture node = new ApplierFixture();
    private RelayAppender appender = node.relay.append();

    @BeforeEach
    void makeSlicesSmall() {
        node.batchRows = 2;
    }

    private static Entry begin(int number) {
        return new Entry.Begin(new TransactionId(transaction(number), 1, 0));
    }

    private void receive(Entry... entries) {
        List.of(entries).forEach(appender::write);
        appender.flush();
    }

    /** Has the applier do all that it can after these entries have arrived. */
    private void arrive(Entry... entries) {
        receive(entries);
        for (int steps = 0; node.applier().step(); steps++) {
            assertThat(steps).as("steps until the applier is idle").isLessThan(100);
        }
    }

    /** The rows that the downstream has been sent since this was last asked, committed or not. */
    private Set<Long> sent() {
        Set<Long> sent = Set.copyOf(node.tables.modes.keySet());
        node.tables.modes.clear();
        return sent;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void fullSlicesAreWrittenAsTheyArriveAndCommitWithTheLast(boolean storeIsDownstream) {
        node.storeIsDownstream = storeIsDownstream;

        arrive(begin(1), rows(T, 1));
        assertThat(sent()).isEmpty();
        arrive(rows(T, 2), rows(T, 3));
        assertThat(sent()).containsExactlyInAnyOrder(1L, 2L);
        arrive(rows(T, 4), rows(T, 5, 6), rows(T, 7));
        assertThat(sent()).containsExactlyInAnyOrder(3L, 4L, 5L, 6L);
        assertThat(node.stored(T)).isEmpty();
        arrive(COMMIT, begin(2), rows(T, 8, 9));

        assertThat(sent()).containsExactlyInAnyOrder(7L, 8L, 9L);
        assertThat(node.stored(T)).hasSize(7).isSorted();
        assertThat(node.checkpoint().progress().position()).isEqualTo(through(1));
        assertThat(node.tables.commits).isEqualTo(1);
        assertThat(node.tables.connections).isEqualTo(1);
    }

    @Test
    void aSliceIsFullByItsBytesToo() {
        node.batchRows = Integer.MAX_VALUE;
        long[] values = LongStream.range(1L << 60, (1L << 60) + 100_000).toArray();

        arrive(begin(1), rows(T, values), rows(T, 1));

        assertThat(sent()).hasSize(values.length);
    }

    @Test
    void earlierTransactionsAreStoredFirstEvenThoseWithoutContent() {
        arrive(begin(1), COMMIT);
        arrive(begin(2), COMMIT, begin(3), rows(T, 1, 2));

        assertThat(sent()).hasSize(2);
        assertThat(node.checkpoint().progress().position()).isEqualTo(through(2));
    }

    @Test
    void aSmallTransactionThatIsRewoundCostsNoConnection() {
        arrive(begin(1));
        long mark = appender.mark();
        arrive(rows(T, 1));
        appender.rewind(mark);
        arrive(rows(T, 2), COMMIT);

        assertThat(node.stored(T)).containsExactly(2L);
        assertThat(node.tables.connections).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void rowsThatAreRewoundAfterTheyWereWrittenAreNotCommitted(boolean refused) {
        node.tables.refusesRow = row -> refused && row == 3;
        arrive(begin(1), rows(T, 1));
        long mark = appender.mark();
        arrive(rows(T, 2), rows(T, 3, 4), rows(T, 5, 6));
        assertThat(sent()).contains(1L, 2L);

        appender.rewind(mark);
        // Of the same size, so the reader would find sound records where it has stopped.
        arrive(rows(T, 7), rows(T, 8, 9), rows(T, 10, 11), COMMIT);

        assertThat(node.stored(T)).containsExactly(1L, 7L, 8L, 9L, 10L, 11L);
    }

    @Test
    void aRefusedRowStopsTheNodeOnceItsTransactionIsWhole() {
        node.tables.refusesRow = row -> row == 2;
        arrive(begin(1), rows(T, 1, 2), rows(T, 3, 4));

        receive(COMMIT);

        assertThat(node.stop().problem()).contains("row 2");
        assertThat(node.stored(T)).isEmpty();
    }

    @Test
    void aLinkThatKeepsBreakingCostsOneRollback() {
        arrive(begin(1), rows(T, 1, 2));
        assertThat(sent()).hasSize(2);

        for (int attempt = 0; attempt < 3; attempt++) {
            node.relay.withdrawOpenUnit();
            arrive();
            assertThat(node.tables.connections).isEqualTo(2);
            appender = node.relay.append();
            arrive(begin(1), rows(T, 1, 2), rows(T, 3, 4));
            assertThat(sent()).isEmpty();
        }
        arrive(COMMIT, begin(2), rows(T, 5, 6));

        assertThat(node.stored(T)).containsExactly(1L, 2L, 3L, 4L);
        assertThat(sent()).contains(5L, 6L);
    }

    @Test
    void anotherTransactionInThePlaceOfOneThatBrokeOffGetsNoneOfItsRows() {
        arrive(begin(1), rows(T, 1, 2));

        appender = node.relay.append();
        arrive(begin(1), rows(T, 3), COMMIT);

        assertThat(node.stored(T)).containsExactly(3L);
    }

    @Test
    void theLocksAreGivenUpOnlyWhenNoSliceHasComeForAWhile() {
        Duration almost = Overlap.PATIENCE.minusMillis(1);
        arrive(begin(1), rows(T, 1, 2));
        node.elapsed = node.elapsed.plus(almost);
        arrive(rows(T, 3, 4));
        node.elapsed = node.elapsed.plus(almost);
        arrive(rows(T, 5));
        assertThat(node.tables.connections).isEqualTo(1);

        node.elapsed = node.elapsed.plusMillis(1);
        arrive();
        assertThat(node.tables.connections).isEqualTo(2);

        arrive(COMMIT);
        assertThat(node.stored(T)).containsExactly(1L, 2L, 3L, 4L, 5L);
    }

    @Test
    void aStopDoesNotWaitForTheRest() {
        arrive(begin(1), rows(T, 1), COMMIT, begin(2), rows(T, 2, 3));

        node.applier().finish();

        assertThat(node.stored(T)).containsExactly(1L);
        arrive(COMMIT);
        assertThat(node.stored(T)).containsExactly(1L, 2L, 3L);
    }

    @Test
    @Timeout(60)
    void aWaitForWorkEndsForASliceAndForAWithdrawal() {
        arrive(begin(1));
        receive(rows(T, 1, 2));
        node.applier().awaitWork(Duration.ofDays(1));
        arrive();
        receive(rows(T, 3, 4));
        node.applier().awaitWork(Duration.ofDays(1));
        arrive();
        assertThat(sent()).hasSize(4);

        node.relay.withdrawOpenUnit();
        node.applier().awaitWork(Duration.ofDays(1));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void whatNoRollbackUndoesWaitsForTheEnd(boolean sequence) {
        node.tables.create(OTHER, "n");
        (sequence ? node.tables.sequences : node.tables.nonTransactional).add(OTHER);

        arrive(begin(1), rows(T, 1, 2), rows(T, 3), rows(OTHER, 4), rows(T, 5, 6));
        assertThat(sent()).containsExactlyInAnyOrder(1L, 2L);
        arrive(COMMIT);

        assertThat(node.stored(T)).containsExactly(1L, 2L, 3L, 5L, 6L);
        assertThat(node.stored(OTHER)).containsExactly(4L);
        assertThat(node.tables.connections).isEqualTo(1);
    }

    @Test
    void aTransactionWithAStatementWaitsForItsEnd() {
        arrive(begin(1), sql("CREATE TABLE other (n INT)"), rows(T, 1, 2), rows(T, 3, 4));

        assertThat(node.tables.executed).isEmpty();
        assertThat(sent()).isEmpty();
    }

    static Stream<UnaryOperator<ResumeState>> unusualCheckpoints() {
        return Stream.of(
                state -> state.withSkips(new Skips(Map.of(transaction(1), Instant.EPOCH))),
                state -> state.withReplay(new ReplayWindow(through(1))),
                state -> state.withCopy(state.copy().copied(Map.of(OTHER, through(2)))));
    }

    @ParameterizedTest
    @MethodSource("unusualCheckpoints")
    void aSkipAReplayAndACopyWaitForTheEnd(UnaryOperator<ResumeState> change) {
        node.editCheckpoint(change);

        arrive(begin(1), rows(T, 1, 2), rows(T, 3, 4));
        assertThat(sent()).isEmpty();
        arrive(COMMIT);

        assertThat(node.checkpoint().progress().position()).isEqualTo(through(1));
    }

    @Test
    void aLogIsGivenOnlyWholeTransactions() {
        node.sink = new FakeLogSink(node.steps, FakeLogSink.Recovery.CUTS_BACK);
        node.steps.failAt("before append", Steps.Failure.CRASH);

        arrive(begin(1), rows(T, 1, 2), rows(T, 3, 4));

        assertThat(node.steps.failed).isEmpty();
    }
}
