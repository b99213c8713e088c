package io.drainer.engine.copy;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import io.drainer.checkpoint.TableName;
import io.drainer.model.table.ListedTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Tables that are copied from one snapshot.
 *
 * @param sources the upstream's tables, by their targets
 */
record Group(ListMultimap<TableName, ListedTable> sources) {
    /** Splits the tables so that a foreign key never joins two groups. The largest comes first, since it ends last. */
    static List<Group> of(ListMultimap<TableName, ListedTable> sources, Linkage links) {
        List<Group> groups = new ArrayList<>();
        Set<TableName> placed = new HashSet<>();
        for (TableName target : sources.keySet()) {
            ImmutableListMultimap.Builder<TableName, ListedTable> members = ImmutableListMultimap.builder();
            if (!placed.contains(target)) {
                for (TableName member : links.linkedTo(target)) {
                    placed.add(member);
                    members.putAll(member, sources.get(member));
                }
                groups.add(new Group(members.build()));
            }
        }
        groups.sort(Comparator.comparingLong(Group::rows).reversed());
        return groups;
    }

    Set<TableName> targets() {
        return sources.keySet();
    }

    List<ListedTable> tables() {
        return List.copyOf(sources.values());
    }

    List<TableName> upstreamNames() {
        return sources.values().stream().map(ListedTable::name).toList();
    }

    long rows() {
        return sources.values().stream()
                .filter(ListedTable::holdsRows)
                .mapToLong(ListedTable::rows)
                .sum();
    }

    @Override
    public String toString() {
        int others = targets().size() - 1;
        return targets().iterator().next()
                + (others == 0 ? "" : " with %d linked table%s".formatted(others, others == 1 ? "" : "s"));
    }
}
