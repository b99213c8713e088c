package io.drainer.mysql.checks.backlog;

import static java.util.Objects.requireNonNull;

import io.drainer.checkpoint.Position;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.Progress;
import io.drainer.spi.Source;
import io.drainer.spi.SourceStream;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads the statements in the upstream's log from a position on, without decoding rows, and only as far as it is asked to.
 * It may be asked again after it was closed, and then reads on.
 */
public final class StatementSearch implements AutoCloseable {
    private final Source source;
    private final BiConsumer<Position, Entry.Sql> listener;

    /** The last boundary that was read. */
    private Progress searched;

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
        while (!condition.getAsBoolean()) {
            if (isAtEnd()) {
                return false;
            }
            readOn();
        }
        return true;
    }

    public void readAll() {
        var unused = finds(() -> false);
    }

    boolean isAtEnd() {
        if (head == null) {
            head = source.head(searched.position());
        }
        return searched.position().covers(head);
    }

    boolean isOpen() {
        return reading != null;
    }

    void readOn() {
        if (reading == null) {
            reading = new Reading();
        }
        reading.stream.poll(reading);
    }

    private final class Reading implements EntryOutput {
        private final SourceStream stream = source.open(searched, table -> false);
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
