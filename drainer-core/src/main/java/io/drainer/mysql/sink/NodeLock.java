package io.drainer.mysql.sink;

import io.drainer.checkpoint.NodeId;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.Connections;
import io.drainer.mysql.server.Queries;
import io.drainer.spi.TableSink;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The server-side lock that a node's applying connection holds. An epoch alone is not enough: a frozen owner's open
 * transaction would block its successor, and DDL runs on after its client has died. The server frees this lock only
 * when both have ended.
 */
final class NodeLock {
    private static final int NO_SUCH_CONNECTION = 1094;
    private static final int NOT_OUR_CONNECTION = 1095;

    private final NodeId node;
    private final String own;

    /** The locks whose holders have to end too. */
    private final List<String> subordinate;

    private NodeLock(NodeId node, String own, List<String> subordinate) {
        this.node = node;
        this.own = own;
        this.subordinate = subordinate;
    }

    static NodeLock applying(NodeId node) {
        return new NodeLock(
                node,
                "drainer.node." + node.digest(),
                IntStream.range(0, TableSink.COPY_SLOTS)
                        .mapToObj(slot -> copying(node, slot).own)
                        .toList());
    }

    static NodeLock copying(NodeId node, int slot) {
        return new NodeLock(node, "drainer.copy" + slot + "." + node.digest(), List.of());
    }

    NodeId node() {
        return node;
    }

    String name() {
        return own;
    }

    /** Ends the holders, if there are any, and takes the lock. Throws an outage if a holder takes a while to end. */
    void take(Connection connection, String server) throws SQLException {
        take(connection, own, server);
        for (String name : subordinate) {
            if (Queries.text(connection, "SELECT IS_USED_LOCK(?)", name).isPresent()) {
                take(connection, name, server);
                var unused = Queries.text(connection, "SELECT RELEASE_LOCK(?)", name);
            }
        }
    }

    private void take(Connection connection, String name, String server) throws SQLException {
        // Asked each time and never stored: connection ids start again when the server does.
        Optional<String> holder = Queries.text(connection, "SELECT IS_USED_LOCK(?)", name);
        // TiDB names no holder but answers 1, and ends a silent one itself: see TidbSession.
        boolean killed = holder.isEmpty() || Connections.isTidb(connection) || kill(connection, holder.get());
        if (!Queries.text(connection, "SELECT GET_LOCK(?, 2)", name).equals(Optional.of("1"))) {
            throw new OutageException(
                    killed
                            ? "%s is still ending the previous connection of node %s".formatted(server, node)
                            : "on %s, connection %s of another account still writes for node %s; end it with KILL, or use the same account"
                                    .formatted(server, holder.get(), node),
                    null);
        }
    }

    private static boolean kill(Connection connection, String id) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("KILL CONNECTION " + new BigInteger(id));
            return true;
        } catch (SQLException e) {
            if (e.getErrorCode() != NO_SUCH_CONNECTION && e.getErrorCode() != NOT_OUR_CONNECTION) {
                throw e;
            }
            return e.getErrorCode() == NO_SUCH_CONNECTION;
        }
    }
}
