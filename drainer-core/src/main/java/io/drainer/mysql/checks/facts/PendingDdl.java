package io.drainer.mysql.checks.facts;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.spi.Source;
import io.drainer.spi.SourceStream;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells whether a difference between the two sides is one that DDL after the node's position accounts for. The upstream
 * shows its tables as they are now, and the downstream as they were at that position.
 *
 * <p>It reads the upstream's log from there, without decoding rows, only when asked and only as far as the answer needs.
 * A statement counts for every table whose name it holds as a word, which errs on the side of letting a node start.
 */
public final class PendingDdl implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PendingDdl.class);

    private static final Splitter WORDS = Splitter.onPattern("[^a-z0-9_$]+").omitEmptyStrings();

    /** From the most lenient to the least. */
    public enum Answer {
        PENDING,
        /** The log is too long to search, or cannot be read. */
        UNKNOWN,
        NONE
    }

    private final Source source;
    private final Ticker ticker;
    private final @Nullable Duration budget;
    private final Set<String> words = new HashSet<>();
    private final PendingShapes shapes = new PendingShapes();

    /** The last boundary that was read; null if the log cannot be read. */
    private @Nullable Progress searched;

    private @Nullable Position head;
    private @Nullable Reading reading;
    private @Nullable Stopwatch spent;
    private Consumer<Entry.Sql> listener = statement -> {};

    /** Gives up once the budget is spent, if there is one. With a null start, every answer is that it is unknown. */
    PendingDdl(Source source, @Nullable Progress applied, Ticker ticker, @Nullable Duration budget) {
        this.source = source;
        this.searched = applied;
        this.ticker = ticker;
        this.budget = budget;
    }

    /** One that never gives up. It may be asked again after it was closed, and then reads on. */
    public static PendingDdl whole(Source source, Progress applied) {
        return new PendingDdl(source, applied, Ticker.systemTicker(), null);
    }

    /** Of the statements that have been read so far. */
    public PendingShapes shapes() {
        return shapes;
    }

    /** Whether nothing that has been read lies after the position. */
    public boolean isBehind(Position position) {
        return searched == null || position.covers(searched.position());
    }

    /** Has the search go on to where the log ends at the next question. */
    public void lookFurther() {
        head = null;
    }

    /**
     * Whether any of the tables is named. Ask after reading the definitions, since the search ends where the log ended at
     * the first question.
     */
    public Answer onAny(Collection<TableName> upstreamNames) {
        return upstreamNames.stream()
                .map(this::on)
                .min(Comparator.naturalOrder())
                .orElse(Answer.NONE);
    }

    private Answer on(TableName upstreamName) {
        return answer(() -> isNamed(upstreamName));
    }

    /** Whether the statements come to satisfy the condition, with a log that cannot be read taken as unknown. */
    public Answer answer(BooleanSupplier condition) {
        try {
            return search(condition);
        } catch (DrainerException e) {
            // The position check, or the run itself, reports it. What came before it still counts.
            LOG.debug("Could not search the upstream's log for DDL", e);
            searched = null;
            return search(condition);
        }
    }

    /** Reads on until the condition holds or the search ends. */
    public boolean finds(BooleanSupplier condition) {
        return search(condition) == Answer.PENDING;
    }

    private Answer search(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            if (searched == null) {
                return Answer.UNKNOWN;
            }
            if (head == null) {
                head = source.head(searched.position());
            }
            if (searched.position().covers(head)) {
                return Answer.NONE;
            }
            if (budget != null && spent != null && spent.elapsed().compareTo(budget) > 0) {
                return Answer.UNKNOWN;
            }
            searchOn(searched);
        }
        return Answer.PENDING;
    }

    /** The listener hears every statement that is read from now on. */
    void tell(Consumer<Entry.Sql> next) {
        listener = next;
    }

    public void readAll() {
        var unused = finds(() -> false);
    }

    private boolean isNamed(TableName table) {
        // Other letters depend on the character set of the client that sent the statement.
        boolean readable = CharMatcher.ascii().matchesAllOf(table.table());
        return !words.isEmpty()
                && (!readable || words.containsAll(WORDS.splitToList(Ascii.toLowerCase(table.table()))));
    }

    private void searchOn(Progress from) {
        if (reading == null) {
            reading = new Reading(source.open(from, table -> false), from);
        }
        reading.stream.poll(reading);
        if (spent == null) {
            spent = Stopwatch.createStarted(ticker);
        }
    }

    private final class Reading implements EntryOutput {
        private final SourceStream stream;
        private Progress read;

        Reading(SourceStream stream, Progress from) {
            this.stream = stream;
            this.read = from;
        }

        @Override
        public void write(Entry entry) {
            read = read.after(entry);
            if (entry.endsUnit()) {
                searched = read;
            } else if (entry instanceof Entry.Sql sql) {
                WORDS.split(Ascii.toLowerCase(new String(sql.text().bytes(), ISO_8859_1)))
                        .forEach(words::add);
                listener.accept(sql);
                shapes.add(requireNonNull(read.last()).position(), sql);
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
