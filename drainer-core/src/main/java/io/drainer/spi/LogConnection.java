package io.drainer.spi;

import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointWriter;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.state.LogPlace;
import java.util.List;

/**
 * The way into a downstream that keeps the change stream itself, such as files or a topic. It gets whole entries, with
 * the boundaries of transactions, and DDL is one more entry.
 *
 * <p>A log is exactly-once by its own means, on any checkpoint store. It commits first, and the checkpoint then records
 * its offset. After a crash between the two, {@link #resume} either cuts the log back or moves the checkpoint on.
 */
public interface LogConnection extends SinkConnection {
    /** Makes the log and the checkpoint agree, and returns what the checkpoint has to be. Called once, first. */
    LogPlace resume(LogPlace stored);

    /** Builds a write of the entries that come next. They may end inside a unit, which a later write then continues. */
    Write append(List<Entry> entries);

    /** Makes all that was written durable, and returns the offset of {@code end}, the boundary after it. */
    String commitThrough(Progress end);

    @Override
    default boolean isTransactional(TableName table) {
        return true;
    }

    @Override
    default Write prepare(List<Entry.Rows> rows, WriteMode mode, boolean oneByOne) {
        throw hasNoTables();
    }

    @Override
    default CheckpointWriter join(CheckpointStore store) {
        throw hasNoTables();
    }

    @Override
    default void commit() {
        throw hasNoTables();
    }

    @Override
    default SchemaChange plan(Entry.Sql statement, SchemaChange.Context context) {
        throw hasNoTables();
    }

    private static UnsupportedOperationException hasNoTables() {
        return new UnsupportedOperationException("a log has no tables");
    }
}
