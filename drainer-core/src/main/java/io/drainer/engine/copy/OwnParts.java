package io.drainer.engine.copy;

import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Finds what only the downstream's tables have, and a new copy would destroy. */
record OwnParts(CopySettings settings, Targeting targeting, CopyServer upstream, CopyServer downstream) {
    private static final String OF_TABLE = " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?";

    private enum Kind {
        COLUMN("the column ", "COLUMN_NAME", "COLUMNS" + OF_TABLE),
        INDEX("the index ", "INDEX_NAME", "STATISTICS" + OF_TABLE),
        PARTITIONING(
                "the partitioning by ", "PARTITION_METHOD", "PARTITIONS" + OF_TABLE + " AND PARTITION_METHOD <> ''"),
        TRIGGER("the trigger ", "TRIGGER_NAME", "TRIGGERS WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE = ?");

        private final String label;
        private final String query;

        Kind(String label, String name, String source) {
            this.label = label;
            this.query = "SELECT %s FROM information_schema.%s".formatted(name, source);
        }

        List<String> of(CopyServer server, TableName table) {
            return server.list(query, row -> row.getString(1), table.schema(), table.table());
        }
    }

    /** See {@link Copier#lostByCopying}. */
    List<String> of(Set<TableName> tables, Set<TableName> claims, Set<String> changing) {
        Linkage links = new Linkage(claims);
        links.add(downstream.foreignKeys(), targeting::fold);
        links.add(upstream.foreignKeys(), targeting::target);
        ListMultimap<TableName, CopyServer.Table> sources = targeting.tables(upstream.tables());
        List<String> parts = new ArrayList<>();
        // A table that the upstream no longer has gives nothing to compare with.
        for (TableName target : ImmutableSortedSet.copyOf(
                Sets.intersection(Sets.union(tables, links.draggedAlongBy(tables)), sources.keySet()))) {
            // A table that is only emptied loses nothing but values.
            for (Kind kind : settings.keepsDefinitions() ? List.of(Kind.COLUMN) : List.of(Kind.values())) {
                Set<String> own = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
                own.addAll(kind.of(downstream, target));
                sources.get(target)
                        .forEach(source -> kind.of(upstream, source.name()).forEach(own::remove));
                if (tables.contains(target)) {
                    changing.forEach(own::remove);
                }
                own.forEach(name -> parts.add(kind.label + name + " of " + target));
            }
        }
        return parts;
    }
}
