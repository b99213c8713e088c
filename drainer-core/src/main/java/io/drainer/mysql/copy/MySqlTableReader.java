package io.drainer.mysql.copy;

import com.google.common.base.Throwables;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.Entry;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.verify.MySqlVerifySession;
import io.drainer.spi.TableReader;
import io.drainer.spi.copy.Snapshots;
import io.drainer.spi.copy.UpstreamCatalog;
import io.drainer.spi.verify.Side;
import io.drainer.spi.verify.VerifySession;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The tables of a MySQL upstream. */
public final class MySqlTableReader implements TableReader {
    private final Endpoint endpoint;
    private final Filter filter;
    private final boolean copiesAtFirstStart;
    /** The tables whose writes have spoilt an attempt at a snapshot, so that the next one holds them. */
    private final Set<TableName> busy = ConcurrentHashMap.newKeySet();

    public MySqlTableReader(Endpoint endpoint, Filter filter, boolean copiesAtFirstStart) {
        this.endpoint = endpoint;
        this.filter = filter;
        this.copiesAtFirstStart = copiesAtFirstStart;
    }

    @Override
    public boolean copiesAtFirstStart() {
        return copiesAtFirstStart;
    }

    @Override
    public UpstreamCatalog catalog() {
        return new MySqlUpstreamCatalog(endpoint, filter);
    }

    @Override
    public Snapshots snapshots() {
        return new MySqlSnapshots(endpoint, filter, busy);
    }

    @Override
    public VerifySession verifySession() {
        return MySqlVerifySession.open(Side.UPSTREAM, endpoint);
    }

    @Override
    public List<Entry.Sql> removal(TableName name) {
        return PrintedSql.removal(name);
    }

    /** The failure may be that of the checkpoint store, so all its causes count. */
    @Override
    public boolean lacksConnections(Throwable failure) {
        return Throwables.getCausalChain(failure).stream()
                .anyMatch(cause -> ServerError.of(cause) == ServerError.LIMIT_REACHED);
    }
}
