package io.drainer.mysql.checks.backlog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.statement.Ddl;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.Shape;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.spi.Source;
import io.drainer.spi.check.Startup;
import io.drainer.state.StartPoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells whether a difference between the two sides is one that DDL after the node's position accounts for. The upstream
 * shows its tables as they are now, and the downstream as they were at that position.
 *
 * <p>All questions of a round share one pass through the binlog, which goes only as far as their answers need. Where a
 * difference would stop the node later anyway, the search has a budget of time. Where it would go unnoticed, it has none.
 * Ask after reading the definitions, since the search ends where the log ended at the first question.
 */
public final class Backlog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Backlog.class);
    private static final Splitter WORDS = Splitter.onPattern("[^a-z0-9_$]+").omitEmptyStrings();

    private static final Duration BUDGET_OF_A_RUN = Duration.ofSeconds(1);

    /** Much longer, so that a run is not refused for what the report before it could not find. */
    private static final Duration BUDGET_OF_A_REPORT = Duration.ofSeconds(10);

    /** From the most lenient to the least. */
    public enum Answer {
        PENDING,
        /** The log is too long to search, or cannot be read. */
        UNKNOWN,
        NONE
    }

    private final Filter filter;
    private final Duration budget;

    /** Null if there is no log to read, or it has failed. */
    private @Nullable StatementSearch search;

    // Of the statements as they were logged.
    private final Set<String> words = new HashSet<>();
    private final PendingChanges logged = new PendingChanges();

    // Of the statements as the downstream will get them.
    private final PendingChanges routed = new PendingChanges();
    private final List<Ddl> statements = new ArrayList<>();
    private final List<Entry.Sql> texts = new ArrayList<>();

    private boolean sawRefusal;

    /** Without a binlog or a start, every answer is that it is unknown. No other kind of log is cheap to search. */
    public Backlog(Optional<Source> binlog, Filter filter, Startup startup) {
        this.filter = filter;
        this.budget = startup.forRun() ? BUDGET_OF_A_RUN : BUDGET_OF_A_REPORT;
        StartPoint start = startup.start();
        if (binlog.isPresent() && start != null) {
            search = new StatementSearch(binlog.get(), start.state().progress(), this::add);
        }
    }

    private void add(Position transaction, Entry.Sql statement) {
        WORDS.split(Ascii.toLowerCase(new String(statement.text().bytes(), ISO_8859_1)))
                .forEach(words::add);
        logged.add(transaction, statement);
        try {
            for (Entry.Sql applied : filter.apply(statement)) {
                routed.add(transaction, applied);
                if (!sawRefusal) {
                    statements.add(DdlReader.read(applied));
                    texts.add(applied);
                }
            }
        } catch (DrainerException refused) {
            // The node stops there, so such a statement mends nothing.
            sawRefusal = true;
        }
    }

    /** Whether a statement holds the name of any of these tables as a word, which errs on the side of letting a node start. */
    public Answer onAny(Collection<TableName> sources) {
        return answer(() -> sources.stream().anyMatch(this::isNamed), budget);
    }

    private boolean isNamed(TableName table) {
        // Other letters depend on the character set of the client that sent the statement.
        boolean readable = CharMatcher.ascii().matchesAllOf(table.table());
        return !words.isEmpty()
                && (!readable || words.containsAll(WORDS.splitToList(Ascii.toLowerCase(table.table()))));
    }

    /** Whether the source, which has this shape now, may have fitted the target at the node's position. */
    public Answer onShape(TableName source, Shape now, Shape target, boolean byName) {
        return answer(() -> logged.excusesShape(source, now, target, byName), budget);
    }

    /** Only a statement counts that reaches the downstream, here and for a foreign key. */
    public Answer onEngine(TableName target) {
        return answer(() -> routed.changesEngine(target), StatementSearch.FOREVER);
    }

    /** The tables go by their downstream names, and the columns are as in {@link ForeignKey#columns}. */
    public Answer onForeignKey(TableName child, TableName parent, Map<String, String> columns) {
        return answer(() -> routed.changesForeignKey(child, parent, columns), StatementSearch.FOREVER);
    }

    /** The statements as the downstream will get them, up to one that the filter refuses, and as far as the budget lasts. */
    public List<Ddl> statements() {
        var unused = answer(() -> sawRefusal, budget);
        return List.copyOf(statements);
    }

    /** The same {@linkplain #statements statements}, with their settings. */
    public List<Entry.Sql> texts() {
        var unused = answer(() -> sawRefusal, budget);
        return List.copyOf(texts);
    }

    /** To be called before questions about definitions that were read after the first question. */
    public void lookFurther() {
        if (search != null) {
            // Finding the log's end takes a connection, and the account may be short of those.
            search.close();
            search.lookFurther();
        }
    }

    private Answer answer(BooleanSupplier condition, Duration limit) {
        try {
            if (search != null) {
                return search.answer(condition, limit);
            }
        } catch (DrainerException e) {
            // The position check, or the run itself, reports it. What came before it still counts.
            LOG.debug("Could not search the upstream's log for DDL", e);
            close();
            search = null;
        }
        return condition.getAsBoolean() ? Answer.PENDING : Answer.UNKNOWN;
    }

    @Override
    public void close() {
        if (search != null) {
            search.close();
        }
    }
}
