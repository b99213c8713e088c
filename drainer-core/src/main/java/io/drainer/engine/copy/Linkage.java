package io.drainer.engine.copy;

import com.google.common.collect.Sets;
import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import io.drainer.checkpoint.TableName;
import io.drainer.model.table.ForeignKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Which of a node's tables are joined by foreign keys, on either side, or as a MERGE table and its members. */
final class Linkage {
    private final MutableGraph<TableName> graph =
            GraphBuilder.undirected().allowsSelfLoops(true).build();
    private final Set<TableName> cascading = new HashSet<>();
    private final Set<TableName> tables;

    Linkage(Set<TableName> tables) {
        this.tables = tables;
    }

    void add(List<ForeignKey> keys, UnaryOperator<TableName> target) {
        for (ForeignKey key : keys) {
            link(target.apply(key.child()), target.apply(key.parent()), key.acts());
        }
    }

    /** A write through a MERGE table is logged under that name, and reaches the member downstream as a cascade does. */
    void addMember(TableName merge, TableName member) {
        link(member, merge, true);
    }

    private void link(TableName child, TableName parent, boolean acts) {
        if (tables.contains(child) && tables.contains(parent)) {
            graph.putEdge(child, parent);
            if (acts) {
                cascading.add(child);
            }
        }
    }

    /** The sets of linked tables that have one of these in them. A table without links is a set of its own. */
    List<Set<TableName>> groupsOf(Set<TableName> members) {
        List<Set<TableName>> groups = new ArrayList<>();
        Set<TableName> placed = new HashSet<>();
        for (TableName table : members) {
            if (!placed.contains(table)) {
                Set<TableName> linked =
                        graph.nodes().contains(table) ? Graphs.reachableNodes(graph, table) : Set.of(table);
                placed.addAll(linked);
                groups.add(linked);
            }
        }
        return groups;
    }

    /**
     * The further tables that have to be copied with these. Cascades are not logged but repeated downstream, which works
     * only if all tables within their reach stand at one position.
     */
    Set<TableName> draggedAlongBy(Set<TableName> copied) {
        return groupsOf(cascading).stream()
                .filter(linked -> !Collections.disjoint(copied, linked))
                .flatMap(linked -> Sets.difference(linked, copied).stream())
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
