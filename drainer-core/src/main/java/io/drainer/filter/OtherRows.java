package io.drainer.filter;

import com.google.common.collect.Sets;
import io.drainer.change.Entry;
import io.drainer.checkpoint.TableName;
import io.drainer.ddl.Ddl;
import io.drainer.ddl.DdlReader;
import io.drainer.ddl.Declarations;
import io.drainer.ddl.Note;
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
        Set<Event> ignored = rules.events().ignored(table);
        boolean merged = rules.routes().isMerged(table) && !rules.routes().isContested(table);
        // Where no row is replicated, nothing will look for one by its new value.
        return !ignored.containsAll(Event.ROWS)
                && (merged || Sets.union(Event.ROWS, Event.REMOVALS).stream().anyMatch(ignored::contains));
    }
}
