package io.drainer.engine.copy;

import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.TableMap;
import io.drainer.spi.copy.CopyCatalog;
import io.drainer.spi.copy.CopyCatalog.Part;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/** Finds what only the downstream's tables have, and a new copy would destroy. */
record OwnParts(
        boolean keepsDefinitions,
        TableMap map,
        UnaryOperator<TableName> fold,
        CopyCatalog upstream,
        CopyCatalog downstream) {
    /** See {@link Copier#lostByCopying}. */
    List<String> of(Set<TableName> tables, Set<TableName> claims, Set<String> changing) {
        Linkage links = new Linkage(claims);
        links.add(downstream.foreignKeys(), fold);
        links.add(upstream.foreignKeys(), map::targetOf);

        List<String> parts = new ArrayList<>();
        // A table that the upstream no longer has gives nothing to compare with.
        for (TableName target : ImmutableSortedSet.copyOf(
                Sets.intersection(Sets.union(tables, links.draggedAlongBy(tables)), map.targets()))) {
            // A table that is only emptied loses nothing but values.
            for (Part kind : keepsDefinitions ? List.of(Part.COLUMN) : List.of(Part.values())) {
                Set<String> own = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
                own.addAll(downstream.parts(target, kind));
                map.sourcesOf(target)
                        .forEach(source -> upstream.parts(source, kind).forEach(own::remove));
                if (tables.contains(target)) {
                    changing.forEach(own::remove);
                }
                own.forEach(name -> parts.add(label(kind) + name + " of " + target));
            }
        }
        return parts;
    }

    private static String label(Part kind) {
        return switch (kind) {
            case COLUMN -> "the column ";
            case INDEX -> "the index ";
            case PARTITIONING -> "the partitioning by ";
            case TRIGGER -> "the trigger ";
        };
    }
}
