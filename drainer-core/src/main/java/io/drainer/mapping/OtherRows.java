package io.drainer.mapping;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.Declarations;
import io.drainer.mysql.ddl.Note;
import java.util.Set;

/** Tells the sink of an ALTER that may make up values in a table to which the rules give other rows than its source has. */
final class OtherRows {
    private OtherRows() {}

    static Entry.Sql noted(Rules rules, Entry.Sql logged, Entry.Sql routed) {
        if (!(DdlReader.read(logged) instanceof Ddl.ChangeTable change)
                || !mayHold(rules, change.table().value())) {
            return routed;
        }
        Declarations declared = new Declarations(logged);
        return declared.counter().isPresent() || declared.unrepeatableDefault().isPresent()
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
