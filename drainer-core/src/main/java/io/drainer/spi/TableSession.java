package io.drainer.spi;

import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.state.Claims;
import io.drainer.state.CopyState;
import io.drainer.state.TableJournal;
import java.util.Map;

/**
 * A node's connection to a downstream with tables, with the checkpoint and the claims as they were read behind it. The
 * applier and the copy take turns at it, on one thread. It is spent when its connection is.
 */
public record TableSession(
        Ownership ownership, TableSink sink, TableConnection connection, TableJournal journal, Claims ownClaims)
        implements SchemaChange.Context {
    /** Reads the checkpoint. No earlier connection of the node can change that any more, since this one has ended them. */
    public TableSession(Ownership ownership, TableSink sink, TableConnection connection) {
        this(
                ownership,
                sink,
                connection,
                TableJournal.open(ownership.store(), ownership.lease(), sink, connection),
                new Claims(ownership.store(), ownership.lease()));
    }

    /** See {@link Downstream#claimName}. */
    public TableName fold(TableName table) {
        return sink.claimName(table);
    }

    /** Runs a statement that is no part of the stream, and needs no intent because its caller can start over. */
    public void execute(Entry.Sql statement) {
        SchemaChange change = connection.plan(statement, this);
        ownClaims.require(change.written());
        change.run();
        ownClaims.release(change.finish());
        journal.amend(journal.state().withDatabaseDefaults(change.databaseDefaults()));
    }

    /** A further connection for a copy, fenced as this session's own is. For any thread. */
    public TableConnection connect(int slot) {
        return ownership.connect(node -> sink.connectForCopy(node, slot));
    }

    /** Runs DDL on a claimed table through such a connection. For any thread. */
    public void execute(TableConnection further, Entry.Sql statement) {
        further.plan(statement, this).run();
    }

    public Progress progress() {
        return journal.state().progress();
    }

    /** For any thread, as is {@link #progress}. */
    public CopyState copyState() {
        return journal.state().copy();
    }

    public void save(CopyState next) {
        journal.save(journal.state().withCopy(next.advancedTo(progress().position())));
    }

    @Override
    public NodeId node() {
        return ownership.lease().node();
    }

    @Override
    public Map<TableName, NodeId> claims() {
        return ownership.store().claims();
    }

    @Override
    public boolean tryClaim(TableName name) {
        return ownClaims.tryClaim(name);
    }

    @Override
    public Map<String, String> databaseDefaults() {
        return journal.state().databaseDefaults();
    }
}
