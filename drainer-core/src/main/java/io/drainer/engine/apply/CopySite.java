package io.drainer.engine.apply;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.spi.TableConnection;
import io.drainer.spi.TableSink;
import io.drainer.spi.copy.CopyHost;
import io.drainer.state.Claims;
import io.drainer.state.CopyState;
import io.drainer.state.Journal;
import java.util.Set;

/** Lends one session's checkpoint, claims and connection to a copy. */
record CopySite(Applier.Parts parts, Journal journal, Claims claims, DdlRunner ddl) implements CopyHost {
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
    public void execute(Entry.Sql statement) {
        ddl.runRepeatable(statement);
    }

    @Override
    public void execute(TableConnection connection, Entry.Sql statement) {
        connection.plan(statement, ddl).run();
    }

    @Override
    public TableConnection connect(int slot) {
        return parts.asOwner(
                () -> ((TableSink) parts.sink()).connectForCopy(parts.lease().node(), slot));
    }
}
