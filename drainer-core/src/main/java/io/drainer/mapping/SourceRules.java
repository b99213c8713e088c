package io.drainer.mapping;

import io.drainer.checkpoint.TableName;
import io.drainer.mapping.rules.FilterEvent;
import io.drainer.mapping.rules.Rules;
import io.drainer.model.Entry;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All that the rules say about one upstream table or view. */
public final class SourceRules {
    private final Rules rules;
    private final TableName source;
    private final boolean included;
    private final TableName target;
    private final Set<FilterEvent> ignored;
    private final boolean ignoresRows;

    SourceRules(Rules rules, TableName source) {
        this.rules = rules;
        this.source = source;
        this.included = rules.names().includes(source);
        this.target = rules.routes().route(source);
        this.ignored = rules.events().ignored(source);
        this.ignoresRows = !Collections.disjoint(ignored, FilterEvent.ROWS);
    }

    boolean isIncluded() {
        return included;
    }

    TableName target() {
        return target;
    }

    boolean takesRows() {
        return included && !ignored.containsAll(FilterEvent.ROWS);
    }

    /** Whether its CREATE reaches the downstream, so that a copy can define it there. */
    public boolean takesCreation(boolean view) {
        return rules.settings().syncDdl()
                && !ignored.contains(view ? FilterEvent.CREATE_VIEW : FilterEvent.CREATE_TABLE);
    }

    /** Whether the routes can send another table to its target. */
    public boolean isMerged() {
        return rules.routes().isMerged(source);
    }

    /** Whether an event filter keeps some of its row changes from the downstream. */
    public boolean ignoresRows() {
        return ignoresRows;
    }

    /** Whether an event filter keeps some kind of change to it from the downstream. */
    public boolean ignoresEvents() {
        return !ignored.isEmpty();
    }

    /** Whether an ignore-sql rule applies to it. */
    public boolean ignoresSomeText() {
        return rules.events().ignoresSomeText(source);
    }

    public boolean ignoresText(Entry.Sql statement) {
        return rules.events().ignoresText(source, statement);
    }

    /** Whether its columns can change upstream with no ALTER reaching the downstream. */
    public boolean mayLeaveOutAlters() {
        return leavesOutAllAlters() || ignoresSomeText();
    }

    public boolean leavesOut(Entry.Sql alter) {
        return leavesOutAllAlters() || ignoresText(alter);
    }

    private boolean leavesOutAllAlters() {
        return !rules.settings().syncDdl() || ignored.contains(FilterEvent.ALTER_TABLE);
    }

    /** The downstream name of one of its foreign keys or CHECKs. */
    public String routeConstraint(String name) {
        return rules.routes().routeConstraint(source, name);
    }

    TableLayout routed(TableLayout layout) {
        return new TableLayout(target, layout.columns(), layout.keys());
    }

    /** The changes that pass, under the {@link #routed} layout; null if there are none. */
    Entry.@Nullable Rows apply(Entry.Rows rows, TableLayout routed) {
        if (!included) {
            return null;
        }
        if (!ignoresRows) {
            return new Entry.Rows(routed, rows.cascades(), rows.changes());
        }
        List<RowChange> kept = new ArrayList<>(rows.changes());
        kept.removeIf(change -> ignored.contains(FilterEvent.of(change)));
        return kept.isEmpty() ? null : new Entry.Rows(routed, rows.cascades(), kept);
    }
}
