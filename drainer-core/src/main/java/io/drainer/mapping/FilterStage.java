package io.drainer.mapping;

import io.drainer.checkpoint.Position;
import io.drainer.mapping.rules.FilterEvent;
import io.drainer.mapping.rules.SourceRules;
import io.drainer.model.ColumnBudget;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.error.DrainerException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Applies a {@link Filter} to a change stream. */
final class FilterStage implements EntryOutput {
    /** A table's rules, with its layout under the target's name. */
    record Routed(SourceRules source, TableLayout downstream) {
        static Routed of(Filter filter, TableLayout layout) {
            SourceRules source = filter.rulesFor(layout.name());
            return new Routed(source, new TableLayout(source.target(), layout.columns(), layout.keys()));
        }

        /** The changes that pass; null if there are none. */
        Entry.@Nullable Rows apply(Entry.Rows rows) {
            if (!source.isIncluded()) {
                return null;
            }
            if (!source.ignoresRows()) {
                return new Entry.Rows(downstream, rows.cascades(), rows.changes());
            }
            List<RowChange> kept = new ArrayList<>(rows.changes());
            kept.removeIf(change -> !source.takes(FilterEvent.of(change)));
            return kept.isEmpty() ? null : new Entry.Rows(downstream, rows.cascades(), kept);
        }
    }

    private final Filter filter;
    private final Function<Entry.Sql, List<Entry.Sql>> statements;
    private final EntryOutput next;
    /** A source repeats the instance of a layout, and later stages recognise one fastest if we do too. */
    private final IdentityHashMap<TableLayout, Routed> layouts = new IdentityHashMap<>();

    private final ColumnBudget budget = new ColumnBudget(layouts::clear);

    private @Nullable Position transaction;

    FilterStage(Filter filter, Function<Entry.Sql, List<Entry.Sql>> statements, EntryOutput next) {
        this.statements = statements;
        this.filter = filter;
        this.next = next;
    }

    @Override
    public void write(Entry entry) {
        if (entry instanceof Entry.Rows rows) {
            writeRows(rows);
        } else if (entry instanceof Entry.Sql sql) {
            filtered(sql).forEach(next::write);
        } else {
            if (entry instanceof Entry.Begin begin) {
                transaction = begin.id().position();
            }
            next.write(entry);
        }
    }

    @Override
    public long mark() {
        return next.mark();
    }

    @Override
    public void rewind(long mark) {
        next.rewind(mark);
    }

    private void writeRows(Entry.Rows rows) {
        Routed routed = layouts.get(rows.table());
        if (routed == null) {
            routed = Routed.of(filter, rows.table());
            budget.makeRoom(rows.table().columns().size());
            layouts.put(rows.table(), routed);
        }
        Entry.Rows kept = routed.apply(rows);
        if (kept != null) {
            next.write(kept);
        }
    }

    private List<Entry.Sql> filtered(Entry.Sql sql) {
        try {
            return statements.apply(sql);
        } catch (DrainerException e) {
            throw transaction == null ? e : e.in(transaction);
        }
    }
}
