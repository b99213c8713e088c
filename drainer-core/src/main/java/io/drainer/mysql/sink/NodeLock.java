package io.drainer.mysql.sink;

import io.drainer.checkpoint.NodeId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.Trait;
import io.drainer.spi.TableSink;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The server-side lock that a node's applying connection holds. An epoch alone is not enough: a frozen owner's open
 * transaction would block its successor, and DDL runs on after its client has died. The server frees this lock only
 * when both have ended.
 *
 * @param subordinate the locks whose holders have to end too
 */
record NodeLock(NodeId node, String name, List<String> subordinate) {
    static NodeLock applying(NodeId node) {
        IntStream slots = IntStream.range(0, TableSink.COPY_SLOTS);
        List<String> ofCopy = slots.mapToObj(slot -> copying(node, slot).name).toList();
        return new NodeLock(node, "drainer.node." + node.digest(), ofCopy);
    }

    static NodeLock copying(NodeId node, int slot) {
        return new NodeLock(node, "drainer.copy" + slot + "." + node.digest(), List.of());
    }

    /** Ends the holders, if there are any, and takes the lock. Throws an outage if a holder takes a while to end. */
    void take(Session session) {
        take(session, name);
        for (String other : subordinate) {
            if (holderOf(session, other).isPresent()) {
                take(session, other);
                session.execute("SELECT RELEASE_LOCK(?)", other);
            }
        }
    }

    private void take(Session session, String name) {
        Optional<String> holder = holderOf(session, name);
        // TiDB names no holder but answers 1, and ends a silent one itself: see TidbSession.
        boolean killed = holder.isEmpty() || !session.has(Trait.NAMES_LOCK_HOLDERS) || kill(session, holder.get());
        if (!session.findText("SELECT GET_LOCK(?, 2)", name).equals(Optional.of("1"))) {
            throw new OutageException(
                    killed
                            ? "%s is still ending the previous connection of node %s".formatted(session.name(), node)
                            : "on %s, connection %s of another account still writes for node %s; end it with KILL, or use the same account"
                                    .formatted(session.name(), holder.get(), node),
                    null);
        }
    }

    /** Asked each time and never stored: connection ids start again when the server does. */
    private static Optional<String> holderOf(Session session, String name) {
        return session.findText("SELECT IS_USED_LOCK(?)", name);
    }

    /** False if the connection is another account's, which we may not end. */
    private static boolean kill(Session session, String id) {
        try {
            session.execute("KILL CONNECTION " + new BigInteger(id));
            return true;
        } catch (DrainerException e) {
            return switch (ServerError.of(e)) {
                case NO_SUCH_CONNECTION -> true;
                case KILL_DENIED -> false;
                default -> throw e;
            };
        }
    }
}
