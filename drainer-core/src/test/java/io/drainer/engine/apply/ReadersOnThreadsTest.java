package io.drainer.engine.apply;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import com.google.common.reflect.Reflection;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.Uninterruptibles;
import io.drainer.spi.Lane;
import io.drainer.spi.Lanes;
import io.drainer.spi.Ownership;
import io.drainer.spi.PiecewiseWrite;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Readers come and go with each piece, so the write keeps offering rows just as they leave. */
class ReadersOnThreadsTest {
    private static final int LANES = 4;
    private static final int PIECES = 500;
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    /** Each thread has its own time, so that a read is slow whatever the others do. */
    private static final ThreadLocal<ManualTicker> TIME = ThreadLocal.withInitial(ManualTicker::new);

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Lane> reading = ConcurrentHashMap.newKeySet();
    private final AtomicInteger rowsRead = new AtomicInteger();
    private final AtomicInteger logins = new AtomicInteger();

    @Test
    void everyRowOnOfferIsReadOnceAndEveryLaneComesBack() {
        Applier.Parts parts = parts();
        LanePool pool = new LanePool(parts, lanes());
        Batch slice = new Batch(null, null);

        new ReadAhead(parts, pool).driverFor(slice).orElseThrow().drive(new PatientWrite());

        assertThat(MoreExecutors.shutdownAndAwaitTermination(threads, PATIENCE)).isTrue();
        assertThat(rowsRead).hasValue((PIECES - 1) * PiecewiseWrite.PIECE_ROWS);
        assertThat(logins.get()).isBetween(1, LANES - 1);
        assertThat(Stream.generate(pool::take).takeWhile(Optional::isPresent)).hasSize(1 + logins.get());
    }

    /** After its first piece, it writes none that has not been read. */
    private final class PatientWrite implements PiecewiseWrite {
        private final List<CountDownLatch> unread = Stream.generate(() -> new CountDownLatch(PIECE_ROWS))
                .limit(PIECES)
                .toList();

        @Override
        public int rows() {
            return PIECES * PIECE_ROWS;
        }

        @Override
        public int writeUpTo(int row) {
            int piece = row / PIECE_ROWS - 1;
            TIME.get().advance(Duration.ofSeconds(1));
            assertThat(piece == 0 || Uninterruptibles.awaitUninterruptibly(unread.get(piece), PATIENCE))
                    .as("piece %s is read", piece)
                    .isTrue();
            return row;
        }

        @Override
        public int readPages(Lane lane, int from, int to) {
            assertThat(reading.add(lane)).as("the lane has no other reader").isTrue();
            TIME.get().advance(Duration.ofSeconds(1));
            rowsRead.addAndGet(to - from);
            for (int row = from; row < to; row++) {
                unread.get(row / PIECE_ROWS).countDown();
            }
            reading.remove(lane);
            return to - from;
        }
    }

    private Lanes lanes() {
        return Reflection.newProxy(Lanes.class, (proxy, method, arguments) -> {
            int number = method.getName().equals("open") ? logins.incrementAndGet() : 0;
            return Reflection.newProxy(Lane.class, (lane, call, given) -> switch (call.getName()) {
                case "hashCode" -> number;
                case "equals" -> given[0].hashCode() == number;
                default -> null;
            });
        });
    }

    private Applier.Parts parts() {
        ApplierFixture node = new ApplierFixture();
        return new Applier.Parts(
                new Ownership(node.store, node.store.acquire(ApplierFixture.NODE, 1, "test"), "test"),
                node.tables,
                Optional.empty(),
                node.witness,
                Optional.empty(),
                node.filter,
                node.relay,
                new ApplySettings(PIECES * PiecewiseWrite.PIECE_ROWS, 1 << 24, LANES, false),
                threads::execute,
                InstantSource.system(),
                new Ticker() {
                    @Override
                    public long read() {
                        return TIME.get().read();
                    }
                },
                new ApplyListener() {});
    }
}
