package io.drainer.engine.copy;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.spi.copy.CopyHost;
import io.drainer.spi.copy.UpstreamCatalog;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Creates the pending views, once the tables are there. */
final class ViewCopy {
    private final CopyContext copy;
    private final CopyHost host;
    private final UpstreamCatalog upstream;
    private final Map<TableName, TableName> sources;
    private final Map<TableName, DefinitionSnapshot<List<Entry.Sql>>> readings = new HashMap<>();
    private final Map<TableName, DrainerException> failures = new TreeMap<>();

    /** @param sources all the node's views upstream, by their targets */
    ViewCopy(CopyContext copy, UpstreamCatalog upstream, Map<TableName, TableName> sources) {
        this.copy = copy;
        this.host = copy.host();
        this.upstream = upstream;
        this.sources = sources;
    }

    void run() {
        readPending();
        createAll();
        // The tables that a view reads may lack a column, or not be there, until the stream has reached its position.
        Map<TableName, Position> positions = Maps.transformValues(readings, DefinitionSnapshot::position);
        Set<TableName> hopeless =
                Sets.intersection(failures.keySet(), host.state().deferred());
        host.save(host.state()
                .copied(positions)
                .deferring(Maps.filterKeys(positions, failures::containsKey))
                .restarting(hopeless));
        if (!hopeless.isEmpty()) {
            TableName view = hopeless.iterator().next();
            throw refusal(view, requireNonNull(failures.get(view)));
        }
    }

    private void readPending() {
        for (TableName view : Sets.intersection(host.state().pending(), sources.keySet())) {
            TableName source = requireNonNull(sources.get(view));
            try {
                DefinitionSnapshot.steady(
                                upstream, host.progress(), () -> copy.filter().apply(upstream.view(source)))
                        .ifPresent(reading -> readings.put(view, reading));
            } catch (DrainerException e) {
                throw e.code() == ErrorCode.SERVER_REJECTED ? refusal(source, e) : e;
            }
        }
    }

    /** A view may read another, so those that fail are tried again while any succeeds. */
    private void createAll() {
        Set<TableName> left = readings.keySet();
        int tried;
        do {
            tried = left.size();
            failures.clear();
            for (TableName view : left) {
                try {
                    replace(view);
                } catch (DrainerException e) {
                    failures.put(view, e);
                }
            }
            left = ImmutableSet.copyOf(failures.keySet());
        } while (!left.isEmpty() && left.size() < tried);
    }

    private void replace(TableName view) {
        for (Entry.Sql create : requireNonNull(readings.get(view)).value()) {
            copy.remove(view);
            host.execute(create);
        }
    }

    private static DrainerException refusal(TableName view, DrainerException reason) {
        return new DrainerException(
                reason.code(),
                "the view %s cannot be copied: %s".formatted(view, reason.problem()),
                "mend it upstream, or take what it reads into the filter, or leave it out with ignore-table; then start again",
                reason);
    }
}
