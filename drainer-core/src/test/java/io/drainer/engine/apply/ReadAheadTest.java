package io.drainer.engine.apply;

import static io.drainer.engine.apply.ApplierFixture.T;
import static io.drainer.engine.apply.ApplierFixture.rows;
import static io.drainer.spi.PiecewiseWrite.PIECE_ROWS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Suppliers;
import io.drainer.model.Entry;
import io.drainer.spi.Ownership;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Readers run on the thread of the write, before it goes on, so a page that it waits for is one that nobody asked for. */
class ReadAheadTest {
    private static final int LANES = 8;
    private static final int SLICE = 6000;

    private final ApplierFixture node = new ApplierFixture();
    private final ColdTables server = new ColdTables(node.tables);
    private final Supplier<Applier> applier = Suppliers.memoize(this::newApplier);
    private Writers writers = Runnable::run;
    private int lanesInUse;
    private long received;

    @ParameterizedTest
    @ValueSource(ints = {SLICE - 1000, 3 * SLICE})
    void aColdTransactionWaitsOnlyForItsFirstPiece(int rows) {
        apply(rows);

        assertThat(server.waitedFor).hasSize(PIECE_ROWS);
        assertThat(server.readAhead).hasSize(rows - PIECE_ROWS).doesNotHaveDuplicates();
        assertThat(server.longestLead).isEqualTo(2 * PIECE_ROWS);
        assertThat(server.mostSlots).isBetween(LANES - 2, LANES - 1);
        assertThat(lanesInUse).isEqualTo(server.slots.size() + 1);
    }

    @Test
    void rowsInMemoryCostNoConnectionAndFewRequests() {
        server.isCold = row -> false;

        apply(2 * SLICE - 1);

        assertThat(server.logins).isZero();
        assertThat(server.requests).isEqualTo(6);
    }

    @Test
    void smallTransactionsAreLeftToTheLanes() {
        receive(100);
        receive(PIECE_ROWS);
        apply(PIECE_ROWS);

        assertThat(server.readAhead).isEmpty();
    }

    @Test
    void aLargeTransactionIsNoticedAmongSmallOnes() {
        receive(10);
        receive(10);
        apply(3000);

        assertThat(server.waitedFor).hasSize(PIECE_ROWS);
    }

    @Test
    void readingStopsWhereRowsAreInMemoryAndStartsAgainWhereTheyAreNot() {
        server.isCold = row -> row < 2000 || row >= 2 * SLICE;

        apply(3 * SLICE);

        assertThat(server.readAhead).noneMatch(row -> row >= 2500 && row < 2 * SLICE);
        assertThat(server.waitedFor).hasSize(2 * PIECE_ROWS);
    }

    @Test
    void aWriteThatIsSlowInMemoryCostsFewReads() {
        server.isCold = row -> false;
        server.workPerRow = Duration.ofMillis(1);

        apply(SLICE - 1);

        assertThat(server.readAhead).hasSizeBetween(1, SLICE / 3);
        assertThat(server.logins).isLessThanOrEqualTo(2);
    }

    @Test
    void aLongRoundTripIsNotTakenForADisk() {
        server.isCold = row -> false;
        server.roundTrip = Duration.ofMillis(150);

        apply(SLICE - 1);

        assertThat(server.requests).isLessThan(SLICE / PIECE_ROWS * 2 / 3);
        assertThat(server.logins).isLessThanOrEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void readersMakeDoWithTheConnectionsThatThereAre(int lanes) {
        server.mostLanes = lanes;

        apply(2 * SLICE);

        assertThat(server.mostSlots).isEqualTo(lanes - 1);
        assertThat(server.waitedFor).hasSize(lanes == 1 ? 2 * SLICE : PIECE_ROWS);
    }

    @Test
    void aFailedReadCostsItsLaneAndAPauseButNoBatch() {
        server.failsRead = row -> row == 2000;

        apply(2 * SLICE);

        assertThat(server.readAhead).allMatch(row -> row < 2000);
        assertThat(server.aborts).isOne();
        assertThat(server.slots).hasSize(lanesInUse - 1);

        server.ticker.advance(Duration.ofMinutes(1));
        server.waitedFor.clear();
        apply(SLICE - 1);

        assertThat(server.waitedFor).hasSize(PIECE_ROWS);
    }

    @Test
    void theWriteWaitsForNoReaderAndALateOneReadsNothing() {
        List<Runnable> late = new ArrayList<>();
        boolean[] inBatch = {false};
        writers = task -> {
            if (inBatch[0]) {
                late.add(task);
            } else {
                inBatch[0] = true;
                task.run();
                inBatch[0] = false;
            }
        };

        apply(2 * SLICE);
        late.forEach(Runnable::run);

        assertThat(late).isNotEmpty();
        assertThat(server.logins).isZero();
    }

    @Test
    void theLanesOfReadersAreClosedWhenIdleAndEndWithTheSession() {
        apply(SLICE - 1);
        server.ticker.advance(Duration.ofSeconds(2));
        applier.get().awaitWork(Duration.ZERO);

        assertThat(server.slots).isEmpty();
        assertThat(lanesInUse).isOne();

        apply(SLICE - 1);
        assertThat(server.slots).isNotEmpty();
        applier.get().close();

        assertThat(server.slots).isEmpty();
    }

    private void receive(int count) {
        node.receive(LongStream.range(received, received + count)
                .mapToObj(row -> rows(T, row))
                .toArray(Entry[]::new));
        received += count;
    }

    /** Applies one more transaction. */
    private void apply(int count) {
        receive(count);
        while (applier.get().step()) {}
        assertThat(node.stored(T))
                .isEqualTo(LongStream.range(0, received).boxed().toList());
    }

    private Applier newApplier() {
        ApplyListener listener = new ApplyListener() {
            @Override
            public void lanesInUse(int lanes) {
                lanesInUse = lanes;
            }
        };
        return new Applier(
                new Applier.Parts(
                        new Ownership(node.store, node.store.acquire(ApplierFixture.NODE, 1, "test"), "test"),
                        server.sink(),
                        Optional.empty(),
                        node.witness,
                        Optional.empty(),
                        node.filter,
                        node.relay,
                        new ApplySettings(SLICE, 1 << 24, LANES, false),
                        writers,
                        InstantSource.system(),
                        server.ticker,
                        listener),
                node.checkpoint());
    }
}
