package io.drainer.mapping;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Note;
import java.util.Set;

/** Tells the sink of an ALTER that may make up values in a table to which the rules give other rows than its source has. */
final class OtherRows {
    private OtherRows() {}

    static Entry.Sql noted(Rules rules, Ddl.ChangeTable change, Entry.Sql routed) {
        return change.clauses().inventsValues() && mayHold(rules, change.table().value())
                ? Note.OTHER_ROWS.on(routed, "")
                : routed;
    }

    private static boolean mayHold(Rules rules, TableName table) {
        Set<FilterEvent> ignored = rules.events().ignored(table);
        boolean merged = rules.routes().isMerged(table) && !rules.routes().isContested(table);
        // Where no row is replicated, nothing will look for one by its new value.
        return !ignored.containsAll(FilterEvent.ROWS)
                && (merged
                        || Sets.union(FilterEvent.ROWS, FilterEvent.REMOVALS).stream()
                                .anyMatch(ignored::contains));
    }
}
