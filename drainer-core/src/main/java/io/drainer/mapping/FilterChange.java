package io.drainer.mapping;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import java.util.Collection;
import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/** What an edit of the rules means for the downstream tables that were filled under the old ones. */
public final class FilterChange {
    private final Rules before;
    private final Rules after;
    private final Set<TableName> namesakes;
    private final SetMultimap<TableName, TableName> oldSources;
    private final SetMultimap<TableName, TableName> newSources;

    FilterChange(
            Rules before,
            Rules after,
            Set<TableName> namesakes,
            Collection<TableName> upstreamTables,
            UnaryOperator<TableName> claimName) {
        this.before = before;
        this.after = after;
        this.namesakes = namesakes;
        this.oldSources = sources(before, upstreamTables, claimName);
        this.newSources = sources(after, upstreamTables, claimName);
    }

    /** Whether the target lacks rows that the new rules give it, or holds rows that they do not. */
    public boolean outdates(TableName target) {
        Set<TableName> sources = newSources.get(target);
        if (sources.isEmpty()) {
            return false;
        }
        // Of two tables that contest a name, only one has ever been let in.
        Set<TableName> admitted = Sets.filter(
                oldSources.get(target),
                source -> !before.routes().isContested(source)
                        || before.isNamesake(source)
                                == namesakes.contains(before.routes().route(source)));
        return !(sources.equals(oldSources.get(target)) || sources.equals(admitted))
                || sources.stream()
                        .anyMatch(source -> !after.events()
                                .ignored(source)
                                .containsAll(Sets.intersection(before.events().ignored(source), FilterEvent.ROWS)));
    }

    /** Whether none of the target's old sources remains, so that its definition is another table's too. */
    public boolean replacesSources(TableName target) {
        return Collections.disjoint(oldSources.get(target), newSources.get(target));
    }

    /** Whether the target may hold rows that the upstream has removed, and an event filter has kept. */
    public boolean mayHoldKeptRows(TableName target) {
        Set<TableName> sources = oldSources.get(target);
        // A source that the upstream has dropped is no longer listed, so its own rules are not known.
        boolean mayHaveHadOthers = sources.isEmpty() || sources.stream().anyMatch(before.routes()::isMerged);
        return (mayHaveHadOthers && before.events().ignoresDrops())
                || sources.stream().anyMatch(before.events()::keepsRows);
    }

    /** The upstream tables that go to another target than they did, if that was among these. */
    public Set<TableName> rerouted(Set<TableName> claims) {
        Set<TableName> rerouted = new TreeSet<>();
        oldSources.forEach((target, source) -> {
            if (claims.contains(target)
                    && after.names().includes(source)
                    && !newSources.containsEntry(target, source)) {
                rerouted.add(source);
            }
        });
        return rerouted;
    }

    private static SetMultimap<TableName, TableName> sources(
            Rules rules, Collection<TableName> upstreamTables, UnaryOperator<TableName> claimName) {
        SetMultimap<TableName, TableName> sources = HashMultimap.create();
        upstreamTables.stream()
                .filter(rules.names()::includes)
                .forEach(table -> sources.put(claimName.apply(rules.routes().route(table)), table));
        return sources;
    }
}
