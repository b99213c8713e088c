package io.drainer.mapping;

import io.drainer.checkpoint.Position;
import io.drainer.model.ColumnBudget;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.TableLayout;
import io.drainer.model.error.DrainerException;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Applies a {@link Filter} to a change stream. */
final class FilterStage implements EntryOutput {
    private record Routed(SourceRules source, TableLayout downstream) {}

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
            routed = route(rows.table());
            budget.makeRoom(rows.table().columns().size());
            layouts.put(rows.table(), routed);
        }
        Entry.Rows kept = routed.source().apply(rows, routed.downstream());
        if (kept != null) {
            next.write(kept);
        }
    }

    private Routed route(TableLayout layout) {
        SourceRules source = filter.rulesFor(layout.name());
        return new Routed(source, source.routed(layout));
    }

    private List<Entry.Sql> filtered(Entry.Sql sql) {
        try {
            return statements.apply(sql);
        } catch (DrainerException e) {
            throw transaction == null ? e : e.in(transaction);
        }
    }
}
