package io.drainer.engine.apply;

import com.google.common.base.Suppliers;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.statement.Ddl;
import io.drainer.relay.RelayOffset;
import io.drainer.spi.Dialect;
import io.drainer.spi.WriteMode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Consecutive whole units of the relay log, or one slice of a transaction that is too large to hold at once. */
final class Batch {
    /** A statement with its meaning, which is read once, when it is first needed. */
    record Statement(Entry.Sql sql, Supplier<Ddl> reading) {
        Statement(Entry.Sql sql, Dialect dialect) {
            this(sql, Suppliers.memoize(() -> dialect.read(sql)));
        }

        Ddl ddl() {
            return reading.get();
        }
    }

    /** All of it, in order, for a downstream that is a log. */
    final List<Entry> entries = new ArrayList<>();

    final List<Statement> statements = new ArrayList<>(0);
    final List<Entry.Rows> rows = new ArrayList<>();

    /** Names to be copied anew, because DDL on them was passed over. */
    final Set<TableName> restarts = new HashSet<>(0);

    int rowCount;
    long bytes;
    int units = 1;
    /** The rows of the largest unit, once there are several. */
    private int mostRows;
    /** With the batch folded in. A boundary only if the batch {@link #commits}. */
    Progress end;

    RelayOffset place;
    /** False for a slice that more of its transaction follows. */
    boolean commits;
    /** True for a slice that is not the first of its transaction. */
    boolean continues;

    /** Whether it was ended by its size, so that more is probably waiting. */
    boolean full;

    WriteMode mode = WriteMode.EXACT;
    boolean transactional = true;

    Batch(Progress start, RelayOffset place) {
        this.end = start;
        this.place = place;
    }

    /** DDL commits by itself, slices need the whole transaction, and non-transactional rows widen a replay window. */
    boolean runsAlone() {
        return !statements.isEmpty() || !restarts.isEmpty() || !commits || continues || !transactional;
    }

    /** Whether it only moves the position. A slice never does, even with its rows taken out: its end is no boundary. */
    boolean isEmpty() {
        return statements.isEmpty() && restarts.isEmpty() && rows.isEmpty() && commits && !continues;
    }

    int rowsOfLargestUnit() {
        return units == 1 ? rowCount : mostRows;
    }

    void append(Batch next) {
        mostRows = Math.max(rowsOfLargestUnit(), next.rowsOfLargestUnit());
        entries.addAll(next.entries);
        rows.addAll(next.rows);
        rowCount += next.rowCount;
        bytes += next.bytes;
        units += next.units;
        end = next.end;
        place = next.place;
    }

    /** The least position that holds any of the last transaction. An adopted replay window can end in the middle of one. */
    Position transactionStart() {
        return end.last() != null && end.last().position() instanceof BinlogOffset last
                ? new BinlogOffset(last.file(), last.offset() - end.last().length() + 1)
                : transaction();
    }

    /** The position of the last transaction in the batch. */
    Position transaction() {
        return end.last() == null ? end.position() : end.last().position();
    }
}
