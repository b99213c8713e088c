package io.drainer.state;

import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Progress;
import io.drainer.state.ResumeState.ReplayWindow;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The journal of a downstream with tables, where rows and checkpoint commit as one. A store in that downstream joins the
 * transaction of the rows. For any other store, the transaction carries a {@linkplain Marker mark}.
 */
public final class TableJournal extends Journal {
    private final JournalConnection connection;
    private final boolean marks;

    private TableJournal(CheckpointStore store, Lease lease, JournalConnection connection) {
        super(store, lease);
        this.connection = connection;
        this.marks = !store.joinsTransactions();
    }

    /** Begins a session. It brings the checkpoint and the downstream's mark into agreement, before anything is written. */
    public static TableJournal open(
            CheckpointStore store, Lease lease, MarkStore downstream, JournalConnection connection) {
        TableJournal journal = new TableJournal(store, lease, connection);
        ResumeState reconciled = Marker.of(lease.node(), store, downstream).reconcile(journal.state());
        journal.store(reconciled.stamp() == null ? journal.mark(connection, reconciled) : reconciled);
        return journal;
    }

    /** Commits the downstream's open transaction, which reaches up to {@code end}, and moves the checkpoint there. */
    public void commit(Progress end) {
        commit(connection, end);
    }

    /** The same for the transaction on one of the session's lanes. All earlier ones must have been committed. */
    public void commit(JournalConnection lane, Progress end) {
        ResumeState next = mark(lane, state().advancedTo(end));
        if (marks) {
            // The mark will tell whether the transaction was committed. Announcing it in the store first fences a
            // replaced owner, and tells readers of the store that the downstream may be ahead.
            store(
                    state().replay() == null
                            ? state().withReplay(new ReplayWindow(end.position(), true, null))
                            : withWindowThrough(end.position()));
            lane.commit();
            store(next);
        } else {
            store(lane.join(store), next, lane::commit);
        }
    }

    /**
     * Inside a transaction the stamp stays as it is. A new mark would be rolled back with the rows, the stamps would then
     * differ, and the older mark would count in place of all that the store has learnt since.
     */
    @Override
    public void save(ResumeState next) {
        store(connection.inTransaction() ? next : mark(connection, next));
    }

    /**
     * To be called outside any transaction, before writes that no rollback undoes. What the store then learns of those
     * writes is void for a backup from before them, which is told apart by its older stamp.
     */
    public void renewMark() {
        amend(mark(connection, state()));
    }

    /** Records how much of the one transaction in the window is written, and that no more of it is. */
    public void settleWindow(Position transactionEnd, Map<TableName, Integer> written) {
        store(state().withReplay(new ReplayWindow(transactionEnd, false, written)));
    }

    /** Asks the downstream too, which may have gone, or gone back in time. */
    @Override
    public void requireCurrent() {
        connection.ping(state().stamp());
        super.requireCurrent();
    }

    private ResumeState mark(JournalConnection through, ResumeState next) {
        if (!marks) {
            return next;
        }
        String stamp = Long.toHexString(ThreadLocalRandom.current().nextLong());
        ResumeState stamped = next.withStamp(stamp);
        through.mark(state().stamp(), stamp, stamped.toCheckpoint());
        return stamped;
    }
}
