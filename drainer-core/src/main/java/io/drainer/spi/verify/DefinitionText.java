package io.drainer.spi.verify;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A table or view as lines of text, which are the same on a correct replica.
 *
 * @param holdsRows false for a view, and for a table that only shows the rows of others
 * @param columns in their order; none for a view
 * @param rest keys, constraints, options and partitions, whose order depends on the table's history
 */
public record DefinitionText(boolean isView, boolean holdsRows, List<String> columns, Set<String> rest) {
    /** This is the upstream's. Each difference is a phrase. */
    public List<String> differencesFrom(DefinitionText downstream) {
        if (isView != downstream.isView) {
            return List.of(
                    isView ? "a view upstream, and a table downstream" : "a table upstream, and a view downstream");
        }
        List<String> differences = new ArrayList<>();
        Sets.difference(lines(), downstream.lines()).forEach(line -> differences.add("only upstream: " + line));
        Sets.difference(downstream.lines(), lines()).forEach(line -> differences.add("only downstream: " + line));
        if (differences.isEmpty() && !columns.equals(downstream.columns)) {
            differences.add("the columns are in another order");
        }
        return differences;
    }

    private Set<String> lines() {
        return ImmutableSet.<String>builder().addAll(columns).addAll(rest).build();
    }
}
