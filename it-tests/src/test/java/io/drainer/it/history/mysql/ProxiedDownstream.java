package io.drainer.it.history.mysql;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointStoreFactory;
import io.drainer.checkpoint.FixedStoreContext;
import io.drainer.checkpoint.StoreContext;
import io.drainer.checkpoint.TableName;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.history.Baton;
import io.drainer.it.history.HistoryDownstream;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.mysql.ddl.MySqlDialect;
import io.drainer.mysql.server.Connections;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.sink.MySqlSink;
import io.drainer.mysql.sink.MySqlSinkSettings;
import io.drainer.spi.TableSink;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;

/** A new database on a real server, written by the real sink, with the real store in the default tables. */
public final class ProxiedDownstream extends ProxiedServer implements HistoryDownstream {
    private record StoreServer(Endpoint endpoint, boolean isDownstream, Opener opener)
            implements StoreContext.SqlServer {
        @Override
        public String address() {
            return endpoint.address();
        }

        @Override
        public Connection connect() throws SQLException {
            return opener.open();
        }
    }

    private interface Opener {
        Connection open() throws SQLException;
    }

    private final CheckpointStore observed;
    private final CheckpointStore reached;

    /** A store that is not {@code joined} is on the same server, but is not told so, and is spared its outages. */
    public ProxiedDownstream(MySqlServer server, String database, boolean joined) throws SQLException {
        super(server, database);
        this.observed = open(new StoreServer(server.endpoint(), false, server::connect));
        this.reached = joined
                ? open(new StoreServer(proxy.endpoint(), true, () -> Connections.open(proxy.endpoint())))
                : observed;
    }

    private static CheckpointStore open(StoreServer server) {
        return Iterables.find(
                        ServiceLoader.load(CheckpointStoreFactory.class),
                        factory -> factory.name().equals("mysql"))
                .open(new FixedStoreContext(Map.of(), Path.of("unused"), server));
    }

    @Override
    public String database() {
        return database;
    }

    @Override
    public boolean blocksForReal() {
        return true;
    }

    @Override
    public TableSink newSink(Baton baton) {
        return new MySqlSink(
                new MySqlSinkSettings(proxy.endpoint(), Map.of(), false, Optional.empty(), Map.of()),
                new Filter(FilterSettings.EVERYTHING, new MySqlDialect()));
    }

    @Override
    public CheckpointStore store() {
        return reached;
    }

    @Override
    public CheckpointStore observedStore() {
        return observed;
    }

    @Override
    public Map<TableName, Map<Integer, Long>> tables() {
        return Maps.toMap(
                query("SHOW TABLES FROM " + database, row -> new TableName(database, row.getString(1))),
                table -> ImmutableMap.copyOf(
                        query("SELECT id, n FROM " + table, row -> Map.entry(row.getInt(1), row.getLong(2)))));
    }

    @Override
    public void close() throws SQLException {
        // Every look at the claims reads them all.
        if (!observed.claims().isEmpty()) {
            execute("DELETE FROM tidb_binlog.drainer_claims WHERE schema_name = '" + database + "'");
        }
        reached.close();
        observed.close();
        super.close();
    }
}
