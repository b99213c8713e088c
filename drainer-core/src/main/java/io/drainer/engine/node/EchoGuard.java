package io.drainer.engine.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.state.CheckpointText;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Stops at a transaction that another node has brought here from this node's own downstream, which would get it a second
 * time. That node may have stopped long ago, but it committed its checkpoint or its mark with the rows, and both name its
 * upstream.
 *
 * <p>Nothing tells the other node's routes. So only a table that this node does not rename counts as going back.
 */
final class EchoGuard implements EntryOutput {
    private static final TableName CHECKPOINTS = new TableName("tidb_binlog", "drainer_nodes");
    private static final int UPSTREAM_ID = 3;
    private static final TableName MARKS = new TableName("tidb_binlog", "drainer_marks");
    private static final int MARKED_STATE = 2;

    private final NodeParts node;
    private final EntryOutput next;
    private @Nullable Position transaction;
    private boolean fromDownstream;
    private @Nullable TableName goingBack;

    EchoGuard(NodeParts node, EntryOutput next) {
        this.node = node;
        this.next = next;
    }

    /** Whether the source has to decode the table's rows for this stage, which does not pass them on. */
    static boolean reads(TableName table) {
        return table.equals(CHECKPOINTS) || table.equals(MARKS);
    }

    @Override
    public void write(Entry entry) {
        if (entry instanceof Entry.Rows rows) {
            TableName table = rows.table().name();
            if (reads(table)) {
                fromDownstream |= namesTheDownstream(table, rows.changes().get(0));
                return;
            }
            if (goingBack == null
                    && node.filter().takesRows(table)
                    && node.filter().route(table).equals(table)) {
                goingBack = table;
            }
        } else if (entry instanceof Entry.Begin begin) {
            transaction = begin.id().position();
            fromDownstream = false;
            goingBack = null;
        } else if (entry instanceof Entry.Commit && fromDownstream && goingBack != null) {
            throw echo(goingBack);
        }
        next.write(entry);
    }

    private boolean namesTheDownstream(TableName table, RowChange change) {
        String downstream = node.prechecks().downstreamId().orElse(null);
        if (downstream == null || !(change instanceof RowChange.Update update)) {
            return false;
        }
        return table.equals(CHECKPOINTS)
                ? text(update.after(), UPSTREAM_ID).filter(downstream::equals).isPresent()
                : text(update.after(), MARKED_STATE)
                        .filter(state -> state.contains(downstream))
                        .filter(state -> CheckpointText.parse(node.id(), state)
                                .upstreamId()
                                .equals(downstream))
                        .isPresent();
    }

    private static Optional<String> text(Row row, int column) {
        return column < row.size() && row.get(column) instanceof Value.Bytes value
                ? Optional.of(new String(value.bytes(), UTF_8))
                : Optional.empty();
    }

    private DrainerException echo(TableName table) {
        DrainerException stop = new DrainerException(
                ErrorCode.CHECK_FAILED,
                "another node brought this change of %s from %s, so applying it there would close a loop"
                        .formatted(table, node.sink().location()),
                "keep one of the two nodes stopped for good. If this one is to go on, use 'drainer checkpoint set' with the"
                        + " position of the other's last write, or 'drainer skip' for this transaction. If the downstream"
                        + " lacks the change, set ignore-checks = [\"loop\"]");
        return transaction == null ? stop : stop.in(transaction);
    }

    @Override
    public long mark() {
        return next.mark();
    }

    @Override
    public void rewind(long mark) {
        next.rewind(mark);
    }
}
