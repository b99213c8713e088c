package io.drainer.spi;

import io.drainer.model.Entry;
import java.util.List;

/** How a {@link TableConnection} lets several batches be written at once. */
public interface Lanes {
    /** The lane of that connection itself. */
    Lane first();

    /**
     * Opens a further lane, from any thread. The node's next {@link TableSink#connect} ends it, whichever process makes
     * that call, and once that has happened no more can be opened.
     *
     * @param slot from 1 to below {@link TableSink#MAX_LANES}, and not that of an open lane
     * @throws io.drainer.model.error.OutageException also if the downstream has no connection to spare
     */
    Lane open(int slot);

    /**
     * As {@link TableConnection#prepare}, for tables that can roll back.
     *
     * @param uncommitted the earlier writes that may still be uncommitted when this one starts
     */
    LaneWrite prepare(List<Entry.Rows> rows, WriteMode mode, List<LaneWrite> uncommitted);

    /** The same for a write whose two parts this driver sends, if the downstream takes them in pieces. */
    default LaneWrite prepareInPieces(
            List<Entry.Rows> rows, WriteMode mode, List<LaneWrite> uncommitted, PiecewiseWrite.Driver driver) {
        return prepare(rows, mode, uncommitted);
    }
}
