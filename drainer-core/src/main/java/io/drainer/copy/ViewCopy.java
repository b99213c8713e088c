package io.drainer.copy;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.apply.Copier;
import io.drainer.apply.CopyState;
import io.drainer.change.Entry;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.ddl.Ddl;
import io.drainer.ddl.DdlReader;
import io.drainer.ddl.SqlEditor;
import io.drainer.error.DrainerException;
import io.drainer.error.ErrorCode;
import io.drainer.sql.SqlText;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates the pending views, once the tables are there. */
final class ViewCopy {
    private static final Logger LOG = LoggerFactory.getLogger(ViewCopy.class);
    private static final int NO_SUCH_DEFINER = 1449;

    private final Targeting targeting;
    private final Copier.Site site;
    private final Server upstream;
    private final Definitions definitions;
    private final Map<TableName, TableName> sources;
    private final Map<TableName, Reading<List<Entry.Sql>>> readings = new HashMap<>();
    private final Map<TableName, DrainerException> failures = new TreeMap<>();

    /** @param sources all the node's views upstream, by their targets */
    ViewCopy(Targeting targeting, Copier.Site site, Server upstream, Map<TableName, TableName> sources) {
        this.targeting = targeting;
        this.site = site;
        this.upstream = upstream;
        this.definitions = new Definitions(upstream);
        this.sources = sources;
    }

    void run() {
        readPending();
        createAll(UnaryOperator.identity());
        if (failures.values().stream().anyMatch(ViewCopy::lacksDefiner)) {
            createAsInvokerFirst();
        }
        // The tables that a view reads may lack a column, or not be there, until the stream has reached its position.
        Map<TableName, Position> positions = Maps.transformValues(readings, Reading::position);
        Set<TableName> hopeless =
                Sets.intersection(failures.keySet(), site.state().deferred());
        site.save(site.state()
                .copied(positions)
                .deferring(Maps.filterKeys(positions, failures::containsKey))
                .restarting(hopeless));
        if (!hopeless.isEmpty()) {
            TableName view = hopeless.iterator().next();
            throw refusal(view, requireNonNull(failures.get(view)));
        }
    }

    private void readPending() {
        readings.clear();
        for (TableName view : Sets.intersection(site.state().pending(), sources.keySet())) {
            TableName source = requireNonNull(sources.get(view));
            try {
                Reading.steady(
                                upstream,
                                site.progress(),
                                () -> targeting.routed(definitions.view(source), Entry.Sql.class))
                        .ifPresent(reading -> readings.put(view, reading));
            } catch (DrainerException e) {
                throw e.code() == ErrorCode.SERVER_REJECTED ? refusal(source, e) : e;
            }
        }
    }

    /** A view may read another, so those that fail are tried again while any succeeds. Returns the order that worked. */
    @CanIgnoreReturnValue
    private List<TableName> createAll(UnaryOperator<Entry.Sql> form) {
        List<TableName> created = new ArrayList<>();
        Set<TableName> left = readings.keySet();
        int before;
        do {
            before = created.size();
            failures.clear();
            for (TableName view : left) {
                try {
                    replace(view, form);
                    created.add(view);
                } catch (DrainerException e) {
                    failures.put(view, e);
                }
            }
            left = ImmutableSet.copyOf(failures.keySet());
        } while (!left.isEmpty() && created.size() > before);
        return created;
    }

    /**
     * A server takes a definer that has no account, but no view over what runs with such a definer's rights. So all
     * functions and views run with their caller's for a moment, and get their own back from the top down. All are pending
     * meanwhile: that mends a crash, and has the next round restore the functions.
     */
    private void createAsInvokerFirst() {
        List<TableName> functions = upstream
                .list(
                        "SELECT routine_schema, routine_name FROM information_schema.routines WHERE routine_type = 'FUNCTION' AND security_type = 'DEFINER'",
                        row -> new TableName(row.getString(1), row.getString(2)))
                .stream()
                .filter(function -> targeting.filter().takesDatabaseWhole(function.schema()))
                .toList();
        Set<TableName> homes =
                ImmutableSet.copyOf(Lists.transform(functions, function -> targeting.database(function.schema())));
        CopyState state = site.state();
        site.save(state.restarting(Sets.difference(Sets.union(homes, sources.keySet()), state.pending())));
        for (TableName function : functions) {
            Entry.Sql loosening =
                    Definitions.statement("ALTER FUNCTION %s SQL SECURITY INVOKER".formatted(SqlText.quote(function)));
            try {
                targeting.routed(loosening, Entry.Sql.class).forEach(site::execute);
            } catch (DrainerException e) {
                LOG.debug("The function {} is newer than the copy of its database", function, e);
            }
        }
        readPending();
        Lists.reverse(createAll(ViewCopy::asInvoker)).forEach(view -> replace(view, UnaryOperator.identity()));
    }

    private void replace(TableName view, UnaryOperator<Entry.Sql> form) {
        for (Entry.Sql create : requireNonNull(readings.get(view)).value()) {
            Preparation.removal(view).forEach(site::execute);
            site.execute(form.apply(create));
        }
    }

    private static Entry.Sql asInvoker(Entry.Sql create) {
        SqlEditor editor = new SqlEditor(create);
        requireNonNull(((Ddl.Define) DdlReader.read(create)).security()).set(editor, "SQL SECURITY ", "INVOKER");
        return editor.result();
    }

    private static boolean lacksDefiner(DrainerException failure) {
        return failure.getCause() instanceof SQLException refusal && refusal.getErrorCode() == NO_SUCH_DEFINER;
    }

    private static DrainerException refusal(TableName view, DrainerException reason) {
        return new DrainerException(
                reason.code(),
                "the view %s cannot be copied: %s".formatted(view, reason.problem()),
                "mend it upstream, or take what it reads into the filter, or leave it out with ignore-table; then start again",
                reason);
    }
}
