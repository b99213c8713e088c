package io.drainer.it.history.mysql;

import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.Queries;
import io.drainer.it.fixture.TcpProxy;
import io.drainer.it.history.Link;
import io.drainer.mysql.server.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** A real server: the nodes reach it through a proxy that fails on demand, and the test on a connection of its own. */
abstract class ProxiedServer implements Link, AutoCloseable {
    final TcpProxy proxy;
    final Connection connection;
    final String database;

    ProxiedServer(MySqlServer server, String database) throws SQLException {
        // Without TLS, whose handshakes would be most of the cost.
        this.proxy = TcpProxy.plaintextTo(server);
        this.connection = server.connect();
        this.database = database;
        execute("CREATE DATABASE " + database);
    }

    final void execute(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(sql, e);
        }
    }

    final <T> List<T> query(String sql, Session.RowReader<T> reader) {
        try {
            return Queries.list(connection, sql, reader);
        } catch (SQLException e) {
            throw new IllegalStateException(sql, e);
        }
    }

    @Override
    public final void setReachable(boolean reachable) {
        if (reachable) {
            proxy.accept();
        } else {
            proxy.refuse();
        }
    }

    @Override
    public final void cut() {
        proxy.cut();
    }

    @Override
    public void close() throws SQLException {
        proxy.close();
        execute("DROP DATABASE " + database);
        connection.close();
    }
}
