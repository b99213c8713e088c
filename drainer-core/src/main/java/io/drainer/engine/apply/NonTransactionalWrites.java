package io.drainer.engine.apply;

import static java.util.Objects.requireNonNull;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.RowChange;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.spi.TableConnection;
import io.drainer.spi.TableSession;
import io.drainer.spi.WriteMode;
import io.drainer.state.ResumeState;
import io.drainer.state.TableJournal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * Writes to tables that cannot roll back, such as MyISAM's.
 *
 * <p>While such a write runs, its transaction is in the replay window, since a crash leaves no way to tell how far it got. But
 * a replay overwrites, and so would pass over the very row that has stopped the node. So whenever a write ends at a known
 * row, the checkpoint counts the changes that each table has taken. The next attempt leaves those out, and is exact.
 */
final class NonTransactionalWrites {
    private final TableJournal journal;
    private final TableSession session;
    private final TableConnection.Write emptyWrite;

    /** The changes that earlier sessions have written, and this one has not read again yet. */
    private final Map<TableName, Integer> toPass = new HashMap<>();

    NonTransactionalWrites(TableSession session) {
        this.journal = session.journal();
        this.session = session;
        this.emptyWrite = session.connection().prepare(List.of(), WriteMode.EXACT, false);
    }

    /** Takes the changes out of a unit that its tables hold already. */
    void removeWritten(Batch unit) {
        if (!unit.continues) {
            toPass.clear();
            toPass.putAll(writtenOf(unit));
        }
        if (!toPass.isEmpty()) {
            unit.rows.replaceAll(this::unwritten);
            unit.rows.removeIf(rows -> rows.changes().isEmpty());
        }
    }

    private Entry.Rows unwritten(Entry.Rows rows) {
        List<RowChange> changes = rows.changes();
        TableName table = session.fold(rows.table().name());
        int passed = Math.min(changes.size(), toPass.getOrDefault(table, 0));
        toPass.merge(table, -passed, Integer::sum);
        return new Entry.Rows(rows.table(), rows.cascades(), changes.subList(passed, changes.size()));
    }

    private Map<TableName, Integer> writtenOf(Batch unit) {
        ResumeState.ReplayWindow window = journal.state().replay();
        return window != null
                        && window.written() != null
                        && requireNonNull(window.through()).covers(unit.transaction())
                ? window.written()
                : Map.of();
    }

    /** On the writer. {@code lasting} are the first rows of the write, and all of them that cannot be rolled back. */
    void run(Batch unit, List<Entry.Rows> lasting, TableConnection.Write write) {
        if (!unit.continues) {
            journal.renewMark();
        }
        // An empty write first, so that a connection which died while idle leaves no rows in doubt.
        emptyWrite.run();
        Map<TableName, Integer> earlier = writtenOf(unit);
        journal.openWindowThrough(unit.end.position());
        try {
            write.run();
        } catch (DrainerException | OutageException e) {
            try {
                settle(unit, earlier, lasting, write.changesDone());
            } catch (RuntimeException unsaved) {
                e.addSuppressed(unsaved);
            }
            throw e;
        }
        if (!unit.commits) {
            settle(unit, earlier, lasting, write.changesDone());
        }
    }

    private void settle(Batch unit, Map<TableName, Integer> earlier, List<Entry.Rows> lasting, OptionalInt done) {
        Position end = unit.end.position();
        boolean aloneInDoubt = unit.mode != WriteMode.REPLAY
                && end.equals(requireNonNull(journal.state().replay()).through());
        if (done.isEmpty() || !aloneInDoubt) {
            return;
        }
        Map<TableName, Integer> written = new HashMap<>(earlier);
        int left = done.getAsInt();
        for (Entry.Rows rows : lasting) {
            int taken = Math.min(left, rows.changes().size());
            written.merge(session.fold(rows.table().name()), taken, Integer::sum);
            left -= taken;
        }
        journal.settleWindow(end, Map.copyOf(written));
    }
}
