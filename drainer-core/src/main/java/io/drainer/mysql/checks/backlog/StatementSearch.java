package io.drainer.mysql.checks.backlog;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import io.drainer.checkpoint.Position;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.Progress;
import io.drainer.model.error.OutageException;
import io.drainer.spi.Source;
import io.drainer.spi.SourceStream;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads the statements in the upstream's log from a position on, without decoding rows, and only as far as it is asked to.
 * It may be asked again after it was closed, and then reads on.
 */
public final class StatementSearch implements AutoCloseable {
    static final Duration FOREVER = ChronoUnit.FOREVER.getDuration();

    private final Source source;
    private final BiConsumer<Position, Entry.Sql> listener;

    /** The last boundary that was read. */
    private Progress searched;

    private Duration spent = Duration.ZERO;
    private @Nullable Position head;
    private @Nullable Reading reading;

    /** The listener hears each statement, with the position of its transaction. */
    public StatementSearch(Source source, Progress from, BiConsumer<Position, Entry.Sql> listener) {
        this.source = source;
        this.searched = from;
        this.listener = listener;
    }

    /** Whether nothing that has been read lies after the position. */
    public boolean isBehind(Position position) {
        return position.covers(searched.position());
    }

    /** The search ends where the log ended at its first question. This has it go on to where the log ends at the next. */
    public void lookFurther() {
        head = null;
    }

    /** Reads on until the condition holds or the search ends. */
    public boolean finds(BooleanSupplier condition) {
        return answer(condition, FOREVER) == Backlog.Answer.PENDING;
    }

    public void readAll() {
        var unused = finds(() -> false);
    }

    /** Gives up once all questions together have spent the budget on reading. */
    Backlog.Answer answer(BooleanSupplier condition, Duration budget) {
        while (!condition.getAsBoolean()) {
            if (head == null) {
                head = source.head(searched.position());
            }
            if (searched.position().covers(head)) {
                return Backlog.Answer.NONE;
            }
            if (spent.compareTo(budget) > 0) {
                return Backlog.Answer.UNKNOWN;
            }
            if (reading == null) {
                // The wait for a dump to begin is not counted, since it says nothing of how long the backlog is.
                reading = new Reading();
                poll(reading);
            } else {
                Stopwatch polling = Stopwatch.createStarted();
                poll(reading);
                spent = spent.plus(polling.elapsed());
            }
        }
        return Backlog.Answer.PENDING;
    }

    /** A stream may end on purpose, as after what a crash of the upstream has left. One that got anywhere is opened again. */
    private void poll(Reading open) {
        try {
            open.stream.poll(open);
        } catch (OutageException e) {
            close();
            if (open.from.covers(searched.position())) {
                throw e;
            }
        }
    }

    private final class Reading implements EntryOutput {
        private final SourceStream stream = source.open(searched, table -> false);
        private final Position from = searched.position();
        private Progress read = searched;

        @Override
        public void write(Entry entry) {
            read = read.after(entry);
            if (entry.endsUnit()) {
                searched = read;
            } else if (entry instanceof Entry.Sql sql) {
                listener.accept(requireNonNull(read.last()).position(), sql);
            }
        }

        @Override
        public long mark() {
            return 0;
        }

        /** Only rows are ever taken back, and none are kept. */
        @Override
        public void rewind(long mark) {}
    }

    @Override
    public void close() {
        if (reading != null) {
            reading.stream.close();
            reading = null;
        }
    }
}
