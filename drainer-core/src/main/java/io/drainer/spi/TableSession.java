package io.drainer.spi;

import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.spi.copy.CopyHost;
import io.drainer.state.Claims;
import io.drainer.state.CopyState;
import io.drainer.state.TableJournal;
import java.util.Map;
import java.util.Set;

/**
 * A node's connection to a downstream with tables, with the checkpoint and the claims as they were read behind it. The
 * applier and the copy take turns at it, on one thread. It is spent when its connection is.
 */
public final class TableSession implements SchemaChange.Context, CopyHost {
    private final Ownership ownership;
    private final TableSink sink;
    private final TableConnection connection;
    private final TableJournal journal;
    private final Claims claims;

    /** Reads the checkpoint. No earlier connection of the node can change that any more, since this one has ended them. */
    public TableSession(Ownership ownership, TableSink sink, TableConnection connection) {
        this.ownership = ownership;
        this.sink = sink;
        this.connection = connection;
        this.journal = TableJournal.open(ownership.store(), ownership.lease(), sink, connection);
        this.claims = new Claims(ownership.store(), ownership.lease());
    }

    public TableConnection connection() {
        return connection;
    }

    public TableJournal journal() {
        return journal;
    }

    public Claims ownClaims() {
        return claims;
    }

    /** See {@link Downstream#claimName}. */
    public TableName fold(TableName table) {
        return sink.claimName(table);
    }

    /** Runs a statement that is no part of the stream, and needs no intent because its caller can start over. */
    @Override
    public void execute(Entry.Sql statement) {
        SchemaChange change = connection.plan(statement, this);
        claims.require(change.written());
        change.run();
        claims.release(change.finish());
        journal.amend(journal.state().withDatabaseDefaults(change.databaseDefaults()));
    }

    /** A further connection for a copy, fenced as this session's own is. For any thread. */
    @Override
    public TableConnection connect(int slot) {
        return ownership.connect(node -> sink.connectForCopy(node, slot));
    }

    @Override
    public void execute(TableConnection further, Entry.Sql statement) {
        further.plan(statement, this).run();
    }

    @Override
    public Progress progress() {
        return journal.state().progress();
    }

    @Override
    public CopyState state() {
        return journal.state().copy();
    }

    @Override
    public void save(CopyState next) {
        journal.save(journal.state().withCopy(next.advancedTo(progress().position())));
    }

    @Override
    public Set<TableName> claimed() {
        return claims.held();
    }

    @Override
    public void claim(Set<TableName> tables) {
        claims.require(tables);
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
        return claims.tryClaim(name);
    }

    @Override
    public Map<String, String> databaseDefaults() {
        return journal.state().databaseDefaults();
    }
}
