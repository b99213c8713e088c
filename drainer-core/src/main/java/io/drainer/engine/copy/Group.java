package io.drainer.engine.copy;

import com.google.common.collect.ListMultimap;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.Phrases;
import io.drainer.model.table.ListedTable;
import java.util.List;
import java.util.Set;

/**
 * Tables that are copied from one snapshot.
 *
 * @param sources the upstream's tables, by their targets
 */
record Group(ListMultimap<TableName, ListedTable> sources) {

    Set<TableName> targets() {
        return sources.keySet();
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
        return targets().iterator().next() + (others == 0 ? "" : " with " + Phrases.count(others, "linked table"));
    }
}
