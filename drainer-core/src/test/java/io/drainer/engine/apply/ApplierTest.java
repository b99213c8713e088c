package io.drainer.engine.apply;

import static io.drainer.engine.apply.ApplierFixture.NODE;
import static io.drainer.engine.apply.ApplierFixture.T;
import static io.drainer.engine.apply.ApplierFixture.rows;
import static io.drainer.engine.apply.ApplierFixture.sql;
import static io.drainer.engine.apply.ApplierFixture.through;
import static io.drainer.engine.apply.ApplierFixture.transaction;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.StoreException;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.state.Skips;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Batches, the search for a failure's cause, skips and fencing. */
class ApplierTest {
    private final ApplierFixture node = new ApplierFixture();

    private void receiveOneRowEach(int transactions) {
        IntStream.rangeClosed(1, transactions).forEach(row -> node.receive(rows(T, row)));
    }

    @Test
    void whatIsWaitingCommitsTogetherUpToTheLimit() {
        node.batchRows = 4;
        receiveOneRowEach(10);

        node.apply();

        assertThat(node.stored(T)).hasSize(10).isSorted();
        assertThat(node.tables.commits).isEqualTo(3);
    }

    @Test
    void transactionsWithoutContentAreNotEachWorthASave() {
        node.receive();
        node.apply();
        node.receive();

        while (node.applier().step()) {}
        assertThat(node.checkpoint().progress().position()).isEqualTo(through(1));

        node.applier().finish();
        assertThat(node.checkpoint().progress().position()).isEqualTo(through(2));
        assertThat(node.tables.commits).isZero();
    }

    @Test
    void aStopSeesALargeTransactionThroughAndBeginsNoOther() {
        node.batchRows = 1;
        node.receive(rows(T, 1), rows(T, 2), rows(T, 3));
        node.receive(rows(T, 4));

        node.applier().step();
        node.applier().finish();

        assertThat(node.stored(T)).containsExactly(1L, 2L, 3L);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 6, 11})
    void allBeforeTheGuiltyTransactionIsAppliedAndItsRowIsNamed(int guilty) {
        receiveOneRowEach(11);
        node.tables.refusesRow = row -> row == guilty;

        DrainerException fault = node.stop();

        assertThat(fault.problem()).contains("row " + guilty);
        assertThat(fault.transaction()).contains(transaction(guilty));
        assertThat(node.stored(T)).hasSize(guilty - 1).isSorted();
    }

    @Test
    void aFailureInALaterSliceLeavesNothingOfItsTransaction() {
        node.batchRows = 2;
        node.receive(rows(T, 1));
        node.receive(rows(T, 2, 3), rows(T, 4, 5));
        node.tables.refusesRow = row -> row == 5;

        assertThat(node.stop().problem()).contains("row 5");
        assertThat(node.stored(T)).containsExactly(1L);
    }

    @Test
    void aBatchThatWasOnlyTooLargeStopsNothingAndLaterOnesGrowAgain() {
        node.tables.mostRowsInOneWrite = 2;
        receiveOneRowEach(4);
        node.receive(rows(T, 5, 6, 7));
        node.apply();
        assertThat(node.stored(T)).containsExactly(1L, 2L, 3L, 4L, 5L, 6L, 7L);

        int commits = node.tables.commits;
        node.receive(rows(T, 8));
        node.receive(rows(T, 9));
        node.apply();
        assertThat(node.tables.commits).isEqualTo(commits + 1);
    }

    @Test
    void aSkipLeavesOutOneTransactionAndMovesOverIt() {
        node.receive(rows(T, 1));
        node.receive(sql("DROP TABLE t"));
        node.receive(rows(T, 2));
        node.receive(rows(T, 3));
        node.editCheckpoint(state ->
                state.withSkips(new Skips(Map.of(transaction(2), Instant.EPOCH, transaction(4), Instant.EPOCH))));

        node.apply();

        assertThat(node.stored(T)).containsExactly(1L, 2L);
        assertThat(node.checkpoint().progress().position()).isEqualTo(through(4));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReplacedOwnerCommitsNothingAndEndsNoConnectionOfItsSuccessor(boolean storeIsDownstream) {
        node.storeIsDownstream = storeIsDownstream;
        node.receive(rows(T, 1));
        node.apply();
        node.store.acquire(NODE, 1, "a successor");
        node.receive(rows(T, 2));

        assertThatThrownBy(node::apply).isInstanceOf(StoreException.Fenced.class);
        assertThatThrownBy(node::apply).isInstanceOf(StoreException.Fenced.class);

        assertThat(node.stored(T)).containsExactly(1L);
        assertThat(node.tables.connections).isOne();
    }

    @Test
    void anotherNodesTableIsNotWritten() {
        node.store.claim(node.store.acquire(new NodeId("other"), 0, "other"), Set.of(T));
        node.receive(rows(T, 1));

        assertThat(node.stop().code()).isEqualTo(ErrorCode.TABLE_CLAIMED);
        assertThat(node.stored(T)).isEmpty();
    }
}
