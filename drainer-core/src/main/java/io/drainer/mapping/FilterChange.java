package io.drainer.mapping;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.rules.FilterEvent;
import io.drainer.mapping.rules.Rules;
import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;

/** What an edit of the rules means for the downstream tables that were filled under the old ones. */
public final class FilterChange {
    private final Rules before;
    private final Rules after;
    private final Set<TableName> namesakes;
    private final TableMap oldMap;
    private final TableMap newMap;

    FilterChange(TableMap oldMap, TableMap newMap, Set<TableName> namesakes) {
        this.before = oldMap.filter().rules();
        this.after = newMap.filter().rules();
        this.namesakes = namesakes;
        this.oldMap = oldMap;
        this.newMap = newMap;
    }

    /** Whether the target lacks rows that the new rules give it, or holds rows that they do not. */
    public boolean outdates(TableName target) {
        Set<TableName> sources = sources(newMap, target);
        if (sources.isEmpty()) {
            return false;
        }
        // Of two tables that contest a name, only one has ever been let in.
        Set<TableName> admitted = Sets.filter(
                sources(oldMap, target),
                source -> !before.routes().isContested(source)
                        || before.isNamesake(source)
                                == namesakes.contains(before.routes().route(source)));
        return !(sources.equals(sources(oldMap, target)) || sources.equals(admitted))
                || sources.stream()
                        .anyMatch(source -> !after.events()
                                .ignored(source)
                                .containsAll(Sets.intersection(before.events().ignored(source), FilterEvent.ROWS)));
    }

    /** Whether none of the target's old sources remains, so that its definition is another table's too. */
    public boolean replacesSources(TableName target) {
        return Collections.disjoint(sources(oldMap, target), sources(newMap, target));
    }

    /** Whether the target may hold rows that the upstream has removed, and an event filter has kept. */
    public boolean mayHoldKeptRows(TableName target) {
        Set<TableName> sources = sources(oldMap, target);
        // A source that the upstream has dropped is no longer listed, so its own rules are not known.
        boolean mayHaveHadOthers = sources.isEmpty() || sources.stream().anyMatch(before.routes()::isMerged);
        return (mayHaveHadOthers && before.events().ignoresDrops())
                || sources.stream().anyMatch(before.events()::keepsRows);
    }

    /** The upstream tables that go to another target than they did, if that was among these. */
    public Set<TableName> rerouted(Set<TableName> claims) {
        Set<TableName> rerouted = new TreeSet<>();
        for (TableName source : oldMap.sources()) {
            TableName target = oldMap.targetOf(source);
            if (claims.contains(target)
                    && after.names().includes(source)
                    && !newMap.targetOf(source).equals(target)) {
                rerouted.add(source);
            }
        }
        return rerouted;
    }

    private static Set<TableName> sources(TableMap map, TableName target) {
        return Set.copyOf(map.sourcesOf(target));
    }
}
