package io.drainer.engine.verify.rows;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import io.drainer.checkpoint.Position;
import io.drainer.engine.verify.lag.ChangeLog;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.spi.verify.RowScanner;
import io.drainer.spi.verify.Unsettled;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An index on a {@link ChangeLog}. Behind a stopped node the log only grows, and the index then grows with it. */
final class ChangesByKey {
    private final Layout layout;
    private final RowScanner upstream;
    private final ListMultimap<Long, RowHistory.Step> steps =
            MultimapBuilder.hashKeys().arrayListValues(1).build();
    private @Nullable Position first;
    private int indexed;

    ChangesByKey(Layout layout, RowScanner upstream) {
        this.layout = layout;
        this.upstream = upstream;
    }

    void update(List<ChangeLog.Transaction> transactions) {
        Position start = transactions.isEmpty() ? null : transactions.get(0).position();
        if (first == null || !first.equals(start) || indexed > transactions.size()) {
            steps.clear();
            indexed = 0;
        }
        // Unset until the end, so that a failure halfway leaves nothing to build on.
        first = null;
        for (ChangeLog.Transaction transaction : transactions.subList(indexed, transactions.size())) {
            transaction.changes().forEach(change -> add(transaction.position(), change));
        }
        indexed = transactions.size();
        first = start;
    }

    List<RowHistory.Step> of(long key) {
        return steps.get(key);
    }

    /** An update of the key is the end of one row and the start of another. */
    private void add(Position transaction, RowChange change) {
        Row before = change.before();
        Row after = Layout.completedAfter(change);
        Long oldKey = before == null ? null : keyOf(before);
        Long newKey = after == null ? null : keyOf(after);
        if (oldKey != null && oldKey.equals(newKey)) {
            steps.put(oldKey, new RowHistory.Step(transaction, before, change.after()));
            return;
        }
        if (oldKey != null) {
            steps.put(oldKey, new RowHistory.Step(transaction, before, null));
        }
        if (newKey != null) {
            steps.put(newKey, new RowHistory.Step(transaction, null, after));
        }
    }

    private long keyOf(Row image) {
        layout.requireFits(image);
        return layout.keyOf(column -> {
            if (!image.has(column.place())) {
                throw new Unsettled("the binlog leaves out the key of a row that the node has yet to apply");
            }
            return upstream.loggedCell(column, image.get(column.place()));
        });
    }
}
