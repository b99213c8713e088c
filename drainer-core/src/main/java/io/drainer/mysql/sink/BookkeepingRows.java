package io.drainer.mysql.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import io.drainer.model.table.SystemSchemas;
import io.drainer.spi.Bookkeeping;
import io.drainer.state.CheckpointText;

/** The rows of the MySQL checkpoint store, and {@linkplain MarkRow marks}, as a node meets them among its upstream's changes. */
record BookkeepingRows(NodeId reader) implements Bookkeeping {
    private static final TableName CHECKPOINTS = new TableName(SystemSchemas.OWN, "drainer_nodes");
    private static final int UPSTREAM_ID = 3;
    private static final TableName MARKS = new TableName(SystemSchemas.OWN, "drainer_marks");
    private static final int MARKED_STATE = 2;

    @Override
    public boolean isKeptIn(TableName table) {
        return table.equals(CHECKPOINTS) || table.equals(MARKS);
    }

    @Override
    public boolean namesUpstream(Entry.Rows rows, String upstreamId) {
        if (!(rows.changes().get(0) instanceof RowChange.Update update)) {
            return false;
        }
        if (rows.table().name().equals(CHECKPOINTS)) {
            return text(update.after(), UPSTREAM_ID).equals(upstreamId);
        }
        String state = text(update.after(), MARKED_STATE);
        return state.contains(upstreamId)
                && CheckpointText.parse(reader, state).upstreamId().equals(upstreamId);
    }

    private static String text(Row row, int column) {
        return column < row.size() && row.get(column) instanceof Value.Bytes value
                ? new String(value.bytes(), UTF_8)
                : "";
    }
}
