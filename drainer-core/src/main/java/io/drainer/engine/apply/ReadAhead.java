package io.drainer.engine.apply;

import static io.drainer.spi.PiecewiseWrite.PIECE_ROWS;

import com.google.common.base.Ticker;
import com.google.common.math.IntMath;
import io.drainer.spi.Lane;
import io.drainer.spi.PiecewiseWrite;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Speeds up a large transaction whose rows are not in the downstream's memory. It has to be written on one lane, which waits
 * for one page at a time. So free lanes read the pages of its next rows, many at once.
 *
 * <ul>
 *   <li>A write goes out in requests that grow. If one proves slow, reading starts.
 *   <li>Each slow read calls for one more reader, and each fast one for one less. With none left, reading stops. So a write
 *       that is slow for another reason costs a few reads.
 *   <li>Meanwhile the write goes piece by piece, and readers keep within a piece of it. Pages that were read much earlier
 *       would be gone again from a small buffer pool.
 * </ul>
 *
 * The write never waits for a reader, and never hears of its failure. Any thread may call this class.
 */
final class ReadAhead {
    private static final Logger LOG = LoggerFactory.getLogger(ReadAhead.class);

    // A request is slow if it takes longer than these allow together. Rows in memory take a fraction of that.
    private static final long NANOS_PER_REQUEST = Duration.ofMillis(50).toNanos();
    private static final long NANOS_PER_ROW = 100_000;
    private static final long NANOS_PER_BYTE = 50;

    /** A read is slow if it takes longer than a round trip and this. */
    private static final long NANOS_PER_LOOKUP = 50_000;

    private static final int ROUND_TRIP_SAMPLES = 16;
    private static final int ROWS_PER_READ = 25;

    private record Read(int from, int to) {}

    private final LanePool pool;
    private final Writers writers;
    private final Ticker ticker;
    private final ReadDemand demand;
    private final AtomicLong shortestRoundTrip = new AtomicLong(Long.MAX_VALUE);
    private final AtomicInteger pings = new AtomicInteger();

    ReadAhead(Applier.Parts parts, LanePool pool) {
        this.pool = pool;
        this.writers = parts.writers();
        this.ticker = parts.ticker();
        this.demand = new ReadDemand(parts.settings().lanes() - 1, ticker);
    }

    /** Empty for a batch of small transactions. Those are better spread over the lanes. */
    Optional<PiecewiseWrite.Driver> driverFor(Batch batch) {
        if (batch.commits && !batch.continues && batch.rowsOfLargestUnit() <= PIECE_ROWS) {
            return Optional.empty();
        }
        long nanosPerRow = NANOS_PER_ROW + NANOS_PER_BYTE * batch.bytes / Math.max(1, batch.rowCount);
        return Optional.of(write -> new Pass(write).drive(nanosPerRow));
    }

    /** The shortest of the session's first few, which it measures on this lane while there are too few. */
    private long roundTrip(Lane lane) {
        if (pings.get() < ROUND_TRIP_SAMPLES) {
            long start = ticker.read();
            lane.ping(null);
            shortestRoundTrip.accumulateAndGet(ticker.read() - start, Math::min);
            pings.incrementAndGet();
        }
        return shortestRoundTrip.get();
    }

    /** One write and its readers. */
    private final class Pass {
        private final PiecewiseWrite write;
        /** Readers that start late find the pages before this row loaded by the write, so a fast read proves nothing. */
        private volatile int caughtUpAt;

        // These are guarded by this object's monitor. The rows that may be read now are from next to before limit.
        private int readers;
        private int next;
        private int limit;

        Pass(PiecewiseWrite write) {
            this.write = write;
        }

        /** On the write's thread. */
        void drive(long nanosPerRow) {
            try {
                int request = PIECE_ROWS;
                for (int from = 0, to; from < write.rows(); from = to) {
                    if (demand.readers() > 0) {
                        offer(from, Math.min(write.rows(), from + 2 * PIECE_ROWS));
                        recruit();
                        to = write.writeUpTo(from + PIECE_ROWS);
                        continue;
                    }
                    long start = ticker.read();
                    to = write.writeUpTo(IntMath.saturatedAdd(from, request));
                    boolean slow = ticker.read() - start > NANOS_PER_REQUEST + (to - from) * nanosPerRow;
                    if (slow) {
                        caughtUpAt = to + PIECE_ROWS;
                        demand.start();
                    }
                    // Slow ones grow too, since the cause may be a long round trip.
                    request = IntMath.saturatedMultiply(request, slow ? 2 : 4);
                }
            } finally {
                offer(0, 0);
            }
        }

        private void recruit() {
            for (int more = enlist(); more > 0; more--) {
                writers.execute(this::serve);
            }
        }

        /** One reader, on a writer of its own. */
        private void serve() {
            try {
                if (!pool.lend(this::hasRows, this::readOn)) {
                    demand.lower();
                }
            } catch (RuntimeException e) {
                demand.pause();
                LOG.info("Reading no pages ahead for a while, since a read has failed: {}.", e.getMessage());
            } finally {
                retire();
            }
            // The write may have offered more rows while this reader was leaving, and counted on it.
            recruit();
        }

        private void readOn(Lane lane) {
            for (Read read = nextRead(); read != null; read = nextRead()) {
                long roundTrip = roundTrip(lane);
                long start = ticker.read();
                int lookups = write.readPages(lane, read.from, read.to);
                if (lookups > 0 && ticker.read() - start - roundTrip > lookups * NANOS_PER_LOOKUP) {
                    demand.raise();
                    recruit();
                } else if (read.from >= caughtUpAt) {
                    demand.lower();
                }
            }
        }

        /** Lets those of these rows be read that have not been, and no others. */
        private synchronized void offer(int from, int to) {
            next = Math.max(next, from);
            limit = to;
        }

        private synchronized boolean hasRows() {
            return next < limit && demand.readers() > 0;
        }

        /** Counts the readers that are lacking as present, and returns how many they are. */
        private synchronized int enlist() {
            int lacking = next < limit ? Math.max(0, demand.readers() - readers) : 0;
            readers += lacking;
            return lacking;
        }

        private synchronized void retire() {
            readers--;
        }

        /** Null if the caller is to leave. */
        private synchronized @Nullable Read nextRead() {
            if (next >= limit || readers > demand.readers()) {
                return null;
            }
            Read read = new Read(next, Math.min(limit, next + ROWS_PER_READ));
            next = read.to;
            return read;
        }
    }
}
