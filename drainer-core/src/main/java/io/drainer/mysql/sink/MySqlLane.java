package io.drainer.mysql.sink;

import static com.google.common.base.Preconditions.checkState;

import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointWriter;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.GroupMember;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.sink.rows.PieceSender;
import io.drainer.spi.Lane;
import io.drainer.spi.PiecewiseWrite;
import org.jspecify.annotations.Nullable;

/** A session that writes rows, and commits them with the checkpoint or the mark. */
final class MySqlLane implements Lane {
    final Session session;
    final MarkRow marks;

    private boolean inTransaction;

    MySqlLane(Session session, MarkRow marks) {
        this.session = session;
        this.marks = marks;
    }

    static PieceSender senderFor(PiecewiseWrite.Driver driver) {
        return new PieceSender(driver, reading -> ((MySqlLane) reading).session);
    }

    /** Starts a transaction if there is none, and returns the session to write it through. */
    Session begin() {
        return begin("BEGIN");
    }

    /**
     * The same for a batch that runs beside others. It reads committed rows: what it does in its turn has to see what was
     * committed while it waited. That level also takes few locks on gaps, which would put lanes in each other's way. It is
     * set for the one transaction, since the user's params may name another, and are set again after each DDL statement.
     */
    Session beginBeside() {
        return begin("SET TRANSACTION ISOLATION LEVEL READ COMMITTED;BEGIN");
    }

    private Session begin(String statements) {
        if (!inTransaction) {
            session.execute(statements);
            inTransaction = true;
        }
        return session;
    }

    @Override
    public CheckpointWriter join(CheckpointStore store) {
        return store.join(session.jdbc());
    }

    @Override
    public boolean inTransaction() {
        return inTransaction;
    }

    @Override
    public void mark(@Nullable String replaced, String stamp, Checkpoint next) {
        if (replaced == null) {
            checkState(!inTransaction, "a first mark may need its table, which would commit the open transaction");
            marks.put(stamp, next);
        } else {
            marks.replace(replaced, stamp, next);
        }
    }

    @Override
    public void ping(@Nullable String stamp) {
        if (stamp == null) {
            session.execute("DO 0");
        } else {
            marks.requireStamp(stamp);
        }
    }

    @Override
    public void commit() {
        try {
            session.execute("COMMIT AND NO CHAIN NO RELEASE");
        } catch (OutageException e) {
            throw GroupMember.explainCommit(session, e);
        }
        inTransaction = false;
    }

    @Override
    public void rollBack() {
        session.execute("ROLLBACK AND NO CHAIN NO RELEASE");
        inTransaction = false;
    }

    @Override
    public void abort() {
        session.abort();
    }

    @Override
    public void close() {
        session.close();
    }
}
