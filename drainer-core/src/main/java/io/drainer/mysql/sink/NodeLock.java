package io.drainer.mysql.sink;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.NodeId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.spi.TableSink;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The server-side lock that a node's applying connection holds. An epoch alone is not enough: a frozen owner's open
 * transaction would block its successor, and DDL runs on after its client has died. The server frees this lock only
 * when both have ended.
 *
 * @param subordinate the locks of a copy, whose holders have to end too, as do those of lanes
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

    boolean isForCopy() {
        return subordinate.isEmpty();
    }

    /** This lock's own name, and then those of its subordinates. */
    List<String> names() {
        return Stream.concat(Stream.of(name), subordinate.stream()).toList();
    }

    /** Ends the holders, if there are any, and takes the lock. Throws an outage if a holder takes a while to end. */
    void take(Session session) {
        Optional<String> holder = holderOf(session, name);
        if (holder.isPresent()) {
            seize(session, name, holder.get());
        } else {
            await(session, name);
        }
        if (!isForCopy()) {
            endSubordinates(session);
        }
    }

    /** Every slot is looked at, since the predecessor may have had more lanes than we may. */
    private void endSubordinates(Session session) {
        List<String> names = Stream.concat(
                        subordinate.stream(),
                        IntStream.range(1, TableSink.MAX_LANES).mapToObj(this::nameOfLane))
                .toList();
        String query = "SELECT " + String.join(",", Collections.nCopies(names.size(), "IS_USED_LOCK(?)"));
        Map<String, String> holders = session.one(query, row -> holdersOf(names, row), names.toArray());
        // One may be waiting for the rows of another, and they roll back sooner together.
        holders.keySet().forEach(other -> killHolder(session, other));
        holders.forEach((other, id) -> {
            seize(session, other, id);
            release(session, other);
        });
    }

    private static Map<String, String> holdersOf(List<String> names, ResultSet row) throws SQLException {
        Map<String, String> holders = new LinkedHashMap<>();
        for (int index = 0; index < names.size(); index++) {
            String id = row.getString(index + 1);
            if (id != null) {
                holders.put(names.get(index), id);
            }
        }
        return holders;
    }

    private String nameOfLane(int slot) {
        return "drainer.lane" + slot + "." + node.digest();
    }

    /**
     * Takes the lock of a further lane, and returns its name. A successor ends the connection {@code holder} before it looks
     * for lanes. So either it finds this one, or this one finds that the node's lock has gone.
     */
    String takeLane(Session session, int slot, String holder) {
        await(session, nameOfLane(slot));
        if (!holderOf(session, name).equals(Optional.of(holder))) {
            throw new OutageException(
                    "%s has ended the first connection of node %s".formatted(session.name(), node), null);
        }
        return nameOfLane(slot);
    }

    /** Takes one of the {@link #names}, if it is free or soon will be. */
    void await(Session session, String name) {
        if (!acquire(session, name)) {
            throw new OutageException(
                    "%s is still ending the previous connection of node %s".formatted(session.name(), node), null);
        }
    }

    static void release(Session session, String name) {
        session.execute("SELECT RELEASE_LOCK(?)", name);
    }

    private void seize(Session session, String name, String holder) {
        if (killHolder(session, name)) {
            await(session, name);
        } else if (!acquire(session, name)) {
            throw new OutageException(
                    "on %s, connection %s of another account still writes for node %s; end it with KILL, or use the same account"
                            .formatted(session.name(), holder, node),
                    null);
        }
    }

    private static boolean acquire(Session session, String name) {
        return session.findText("SELECT GET_LOCK(?, 2)", name).equals(Optional.of("1"));
    }

    private static Optional<String> holderOf(Session session, String name) {
        return session.findText("SELECT IS_USED_LOCK(?)", name);
    }

    /**
     * The server that kills also says whom. An id sent as a number could be a stranger's: a proxy may pass the statement
     * to another server, and ProxySQL takes the number for one of its own sessions.
     *
     * @return false if the connection is another account's, which we may not end
     */
    @CanIgnoreReturnValue
    private static boolean killHolder(Session session, String name) {
        try {
            session.execute("KILL CONNECTION IS_USED_LOCK(?)", name);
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
