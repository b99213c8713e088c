package io.drainer.spi;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.TableLayout;
import io.drainer.model.table.TableDefinition;
import io.drainer.state.JournalConnection;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * The way into a {@link TableSink}.
 *
 * <p>So that a batch can be built while the one before it runs, {@link #isTransactional} and
 * {@link #prepare} may be called on one thread while another runs a write and commits.
 */
public non-sealed interface TableConnection extends DownstreamConnection, JournalConnection {
    /** Rows that are ready to be sent. */
    interface Write {
        /** Writes them in the open transaction, starting one if there is none. */
        void run();

        /**
         * After a run with {@code oneByOne}, failed or not: how many of the changes were made. Empty if the next one may
         * have been made too.
         */
        OptionalInt changesDone();
    }

    /** False if writes to the table survive a rollback. */
    boolean isTransactional(TableName table);

    /**
     * Builds a write that has the effect of these changes applied in order.
     *
     * @param oneByOne sends each change alone, so that a failure names its row
     */
    Write prepare(List<Entry.Rows> rows, WriteMode mode, boolean oneByOne);

    /** As {@link #prepare}, for rows that go on with the transaction of the last ones, perhaps in the middle of a statement. */
    Write prepareNextSlice(List<Entry.Rows> rows, WriteMode mode, boolean oneByOne);

    /**
     * Builds a write that this driver sends, if the downstream takes it in pieces.
     *
     * @param continues whether to build it as {@link #prepareNextSlice} does
     */
    default Write prepareInPieces(
            List<Entry.Rows> rows, WriteMode mode, boolean continues, PiecewiseWrite.Driver driver) {
        return continues ? prepareNextSlice(rows, mode, false) : prepare(rows, mode, false);
    }

    /** Empty if this downstream takes batches only one at a time. To be called once, outside any transaction. */
    default Optional<Lanes> lanes() {
        return Optional.empty();
    }

    /** The empty tables that keep their rows in memory, if the downstream may have started after this time. */
    Set<TableName> emptiedSince(Instant time, Set<TableName> among);

    /** Has {@link #prepare} show each definition that it is about to write a layout's rows by. The guard may throw. */
    void beforeBinding(BiConsumer<TableLayout, TableDefinition> guard);

    /** Plans a DDL statement. No transaction may be open. */
    SchemaChange plan(Entry.Sql statement, SchemaChange.Context context);

    /** For the thread that prepares writes. */
    TableLookup tables();

    /** To be called when another connection has replaced tables. */
    void forgetDefinitions();
}
