package io.drainer.engine.apply;

import static io.drainer.spi.PiecewiseWrite.PIECE_ROWS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointWriter;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.error.OutageException;
import io.drainer.spi.Lane;
import io.drainer.spi.LaneWrite;
import io.drainer.spi.Lanes;
import io.drainer.spi.PiecewiseWrite;
import io.drainer.spi.TableConnection;
import io.drainer.spi.TableSink;
import io.drainer.spi.WriteMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Gives a {@link FakeTableSink} lanes and a disk. Each row has a page of its own, and all work moves the ticker on. */
final class ColdTables implements Lanes {
    private static final Duration PAGE_READ = Duration.ofMillis(1);
    private static final Duration LOOKUP = Duration.ofNanos(10_000);

    final ManualTicker ticker = new ManualTicker();
    LongPredicate isCold = row -> true;
    LongPredicate failsRead = row -> false;
    Duration workPerRow = Duration.ofNanos(20_000);
    Duration roundTrip = Duration.ofNanos(200_000);
    int mostLanes = Integer.MAX_VALUE;

    /** Those of the further lanes that are open. */
    final Set<Integer> slots = new TreeSet<>();

    final List<Long> readAhead = new ArrayList<>();
    /** The rows whose pages the write had to wait for. */
    final List<Long> waitedFor = new ArrayList<>();

    int logins;
    int aborts;
    int mostSlots;
    int requests;
    /** How many rows the readers have been ahead of the write at most. */
    int longestLead;

    private final Set<Long> loaded = new HashSet<>();
    private final TableSink tables;
    private final TableConnection connection;

    ColdTables(FakeTableSink tables) {
        this.tables = tables;
        this.connection = new FakeTableConnection(tables);
    }

    TableSink sink() {
        TableConnection withLanes = Reflection.newProxy(TableConnection.class, (proxy, method, arguments) -> {
            Object result = method.invoke(connection, arguments);
            if (result instanceof TableConnection.Write write) {
                return new Rows(
                        (List<?>) arguments[0],
                        write,
                        arguments[arguments.length - 1] instanceof PiecewiseWrite.Driver driver
                                ? driver
                                : pieces -> {});
            }
            return method.getName().equals("lanes") ? Optional.of(this) : result;
        });
        return Reflection.newProxy(
                TableSink.class,
                (proxy, method, arguments) ->
                        method.getName().equals("connect") ? withLanes : method.invoke(tables, arguments));
    }

    @Override
    public Lane first() {
        return new Slot(0);
    }

    @Override
    public Lane open(int slot) {
        if (slots.size() + 1 == mostLanes) {
            throw new OutageException("no connection to spare", null);
        }
        logins++;
        assertThat(slots.add(slot)).as("slot %s is free", slot).isTrue();
        mostSlots = Math.max(mostSlots, slots.size());
        return new Slot(slot);
    }

    @Override
    public LaneWrite prepare(List<Entry.Rows> rows, WriteMode mode, List<LaneWrite> uncommitted) {
        return prepareInPieces(rows, mode, uncommitted, pieces -> {});
    }

    @Override
    public LaneWrite prepareInPieces(
            List<Entry.Rows> rows, WriteMode mode, List<LaneWrite> uncommitted, PiecewiseWrite.Driver driver) {
        return new Rows(rows, connection.prepare(rows, mode, false), driver);
    }

    /** Returns whether the row's page had to be read. */
    private boolean load(long row, Duration work) {
        boolean missing = isCold.test(row) && loaded.add(row);
        ticker.advance(missing ? work.plus(PAGE_READ) : work);
        return missing;
    }

    private final class Rows implements TableConnection.Write, LaneWrite, PiecewiseWrite {
        private final List<Long> rows;
        private final TableConnection.Write inserts;
        private final PiecewiseWrite.Driver driver;
        private int written;

        Rows(List<?> entries, TableConnection.Write inserts, PiecewiseWrite.Driver driver) {
            this.driver = driver;
            this.inserts = inserts;
            this.rows = entries.stream()
                    .flatMap(entry -> ((Entry.Rows) entry).changes().stream())
                    .map(change -> ((Value.Signed) change.firstImage().get(0)).value())
                    .toList();
        }

        @Override
        public void run() {
            driver.drive(this);
            if (written < rows()) {
                assertThat(writeUpTo(rows())).isEqualTo(rows());
            }
            inserts.run();
        }

        @Override
        public int rows() {
            return rows.size();
        }

        @Override
        public int writeUpTo(int row) {
            requests++;
            ticker.advance(roundTrip);
            for (; written < rows() && (written < row || written % PIECE_ROWS != 0); written++) {
                if (load(rows.get(written), workPerRow)) {
                    waitedFor.add(rows.get(written));
                }
            }
            return written;
        }

        @Override
        public int readPages(Lane lane, int from, int to) {
            Slot slot = (Slot) lane;
            assertThat(slots).contains(slot.number);
            assertThat(slot.failed).isFalse();
            ticker.advance(roundTrip);
            longestLead = Math.max(longestLead, to - written);
            for (long row : rows.subList(from, to)) {
                if (failsRead.test(row)) {
                    slot.failed = true;
                    throw new OutageException("the link is down", null);
                }
                var unused = load(row, LOOKUP);
                readAhead.add(row);
            }
            return to - from;
        }

        @Override
        public OptionalInt changesDone() {
            return inserts.changesDone();
        }

        @Override
        public double shareAhead() {
            return 1;
        }

        @Override
        public void runAhead(Lane lane) {
            assertThat(((Slot) lane).failed).isFalse();
            run();
        }

        @Override
        public void runInTurn(Lane lane) {}
    }

    /** All lanes share the one transaction, since the tests run one batch at a time. */
    private final class Slot implements Lane {
        final int number;
        boolean failed;

        Slot(int number) {
            this.number = number;
        }

        @Override
        public CheckpointWriter join(CheckpointStore store) {
            return connection.join(store);
        }

        @Override
        public void mark(@Nullable String replaced, String stamp, Checkpoint next) {
            connection.mark(replaced, stamp, next);
        }

        @Override
        public boolean inTransaction() {
            return connection.inTransaction();
        }

        @Override
        public void commit() {
            connection.commit();
        }

        @Override
        public void ping(@Nullable String stamp) {
            ticker.advance(roundTrip);
        }

        @Override
        public void rollBack() {
            throw new AssertionError("no batch waits for another");
        }

        @Override
        public void abort() {
            aborts++;
            slots.remove(number);
        }

        @Override
        public void close() {
            slots.remove(number);
        }
    }
}
