package io.drainer.engine.apply;

import static io.drainer.spi.PiecewiseWrite.PIECE_ROWS;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import com.google.common.math.IntMath;
import com.google.common.primitives.Ints;
import io.drainer.spi.Lane;
import io.drainer.spi.PiecewiseWrite;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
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
    private static final int FIRST_READERS = 2;
    private static final int ROWS_PER_READ = 25;
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMinutes(1);

    private record Read(int from, int to) {}

    private final LanePool pool;
    private final Writers writers;
    private final Ticker ticker;
    private final int mostReaders;

    // All that follows, and the state of each pass, is guarded by this object's monitor.
    /** It outlasts a write, so that reading goes on with the first row of the next slice. */
    private int readersWanted;

    private long shortestRoundTrip = Long.MAX_VALUE;
    private int pings;
    private @Nullable Stopwatch sinceFailure;

    ReadAhead(Applier.Parts parts, LanePool pool) {
        this.pool = pool;
        this.writers = parts.writers();
        this.ticker = parts.ticker();
        this.mostReaders = parts.settings().lanes() - 1;
    }

    /** Empty for a batch of small transactions. Those are better spread over the lanes. */
    Optional<PiecewiseWrite.Driver> driverFor(Batch batch) {
        if (batch.commits && !batch.continues && batch.rowsOfLargestUnit() <= PIECE_ROWS) {
            return Optional.empty();
        }
        long nanosPerRow = NANOS_PER_ROW + NANOS_PER_BYTE * batch.bytes / Math.max(1, batch.rowCount);
        return Optional.of(write -> drive(write, nanosPerRow));
    }

    private void drive(PiecewiseWrite write, long nanosPerRow) {
        Pass pass = new Pass(write);
        try {
            int request = PIECE_ROWS;
            int written = 0;
            while (written < write.rows()) {
                if (pass.readOnFrom(written)) {
                    written = write.writeUpTo(written + PIECE_ROWS);
                    continue;
                }
                int from = written;
                Stopwatch writing = Stopwatch.createStarted(ticker);
                written = write.writeUpTo(IntMath.saturatedAdd(from, request));
                boolean slow =
                        writing.elapsed(TimeUnit.NANOSECONDS) > NANOS_PER_REQUEST + (written - from) * nanosPerRow;
                if (slow) {
                    pass.startAt(written);
                }
                // Slow ones grow too, since the cause may be a long round trip.
                request = IntMath.saturatedMultiply(request, slow ? 2 : 4);
            }
        } finally {
            pass.end();
        }
    }

    private synchronized void changeReadersBy(int change) {
        // A read that ends after the others have stopped does not start them again.
        if (readersWanted > 0) {
            readersWanted = Ints.constrainToRange(readersWanted + change, 0, mostReaders);
        }
    }

    private synchronized void pause() {
        readersWanted = 0;
        sinceFailure = Stopwatch.createStarted(ticker);
    }

    /** The shortest of the session's first few, which it measures on this lane while there are too few. */
    private long roundTrip(Lane lane) {
        synchronized (this) {
            if (pings >= ROUND_TRIP_SAMPLES) {
                return shortestRoundTrip;
            }
        }
        Stopwatch pinging = Stopwatch.createStarted(ticker);
        lane.ping(null);
        return sampled(pinging.elapsed(TimeUnit.NANOSECONDS));
    }

    private synchronized long sampled(long roundTrip) {
        pings++;
        shortestRoundTrip = Math.min(shortestRoundTrip, roundTrip);
        return shortestRoundTrip;
    }

    /** The reading for one write. */
    private final class Pass {
        private final PiecewiseWrite write;
        private int readers;
        /** The rows that may be read now are from this one to before the limit. */
        private int next;

        private int limit;
        /** Readers that start late find the pages before this row loaded by the write, so a fast read proves nothing. */
        private int caughtUpAt;

        Pass(PiecewiseWrite write) {
            this.write = write;
        }

        void startAt(int row) {
            synchronized (ReadAhead.this) {
                if (sinceFailure == null || sinceFailure.elapsed().compareTo(PAUSE_AFTER_FAILURE) >= 0) {
                    readersWanted = Math.max(readersWanted, Math.min(FIRST_READERS, mostReaders));
                    caughtUpAt = row + PIECE_ROWS;
                }
            }
        }

        /** The write has come to this row. Returns whether pages are being read. */
        boolean readOnFrom(int row) {
            synchronized (ReadAhead.this) {
                if (readersWanted == 0) {
                    return false;
                }
                next = Math.max(next, row);
                limit = Math.min(write.rows(), row + 2 * PIECE_ROWS);
            }
            recruit();
            return true;
        }

        void end() {
            synchronized (ReadAhead.this) {
                limit = 0;
            }
        }

        private void recruit() {
            int more;
            synchronized (ReadAhead.this) {
                more = next < limit ? Math.max(0, readersWanted - readers) : 0;
                readers += more;
            }
            for (int reader = 0; reader < more; reader++) {
                writers.execute(this::serve);
            }
        }

        /** One reader, on a writer of its own. */
        private void serve() {
            Optional<Lane> lane = Optional.empty();
            try {
                lane = pool.borrow(this::hasRows);
                lane.ifPresentOrElse(this::readOn, this::doWithout);
                lane.ifPresent(pool::giveBack);
            } catch (RuntimeException e) {
                retire();
                if (lane.map(pool::discard).orElse(true)) {
                    pause();
                    LOG.info("Reading no pages ahead for a while, since a read has failed: {}.", e.getMessage());
                }
            }
        }

        private void doWithout() {
            synchronized (ReadAhead.this) {
                changeReadersBy(hasRows() ? -1 : 0);
                retire();
            }
        }

        private void readOn(Lane lane) {
            for (Read read = nextOrRetire(); read != null; read = nextOrRetire()) {
                long roundTrip = roundTrip(lane);
                Stopwatch reading = Stopwatch.createStarted(ticker);
                int lookups = write.readPages(lane, read.from, read.to);
                judge(
                        read,
                        lookups > 0 && reading.elapsed(TimeUnit.NANOSECONDS) - roundTrip > lookups * NANOS_PER_LOOKUP);
                recruit();
            }
        }

        private boolean hasRows() {
            synchronized (ReadAhead.this) {
                return next < limit && readersWanted > 0;
            }
        }

        private @Nullable Read nextOrRetire() {
            synchronized (ReadAhead.this) {
                if (!hasRows() || readers > readersWanted) {
                    retire();
                    return null;
                }
                Read read = new Read(next, Math.min(limit, next + ROWS_PER_READ));
                next = read.to;
                return read;
            }
        }

        private void retire() {
            synchronized (ReadAhead.this) {
                readers--;
            }
        }

        private void judge(Read read, boolean slow) {
            synchronized (ReadAhead.this) {
                changeReadersBy(slow ? 1 : read.from < caughtUpAt ? 0 : -1);
            }
        }
    }
}
