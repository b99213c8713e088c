package io.drainer.checkpoint.mysql;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeRecord;
import io.drainer.checkpoint.StoreException;
import io.drainer.checkpoint.backend.Backends;
import io.drainer.checkpoint.backend.StoredReport;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the tables of nodes and leases hold for one node, short of the checkpoint itself.
 *
 * <p>They are read apart, since a person may have dropped either. A node's row is inserted before its lease's and read
 * after it, and neither is ever deleted, so a lease without a node is damage and never a race.
 */
record NodeRows(NodeId id, @Nullable NodeRow node, @Nullable LeaseRow lease) {
    /** The state of a lease that nobody holds: that of a removed node, or of one about to be acquired. */
    static final String VACANT = "vacant";

    record NodeRow(int formatVersion, long epoch, boolean hasCheckpoint, Instant updatedAt, Instant readAt) {}

    record LeaseRow(long epoch, String owner, StoredReport report, Instant renewedAt, Instant readAt) {
        boolean isHeld() {
            return !report.state().equals(VACANT);
        }
    }

    static NodeRows read(Connection connection, NodeId id) throws SQLException {
        List<NodeRows> found = read(connection, " WHERE node_id = " + Jdbc.literal(id));
        return found.isEmpty() ? new NodeRows(id, null, null) : found.get(0);
    }

    /** In the order of the ids. */
    static List<NodeRows> readAll(Connection connection) throws SQLException {
        return read(connection, "");
    }

    private static List<NodeRows> read(Connection connection, String where) throws SQLException {
        String now = micros("UTC_TIMESTAMP(3)", "read_at");
        Map<String, LeaseRow> leases = byId(
                connection,
                "SELECT node_id, epoch, owner, state, received, lag_millis, error, %s, %s FROM %s%s"
                        .formatted(micros("renewed_at", "written_at"), now, Tables.LEASES, where),
                NodeRows::leaseRow);
        Map<String, NodeRow> nodes = byId(
                connection,
                "SELECT node_id, format_version, epoch, `position` IS NOT NULL AS has_checkpoint, %s, %s FROM %s%s"
                        .formatted(micros("updated_at", "written_at"), now, Tables.NODES, where),
                NodeRows::nodeRow);
        return Sets.union(leases.keySet(), nodes.keySet()).stream()
                .sorted()
                .flatMap(text -> parseId(text).map(id -> new NodeRows(id, nodes.get(text), leases.get(text))).stream())
                .toList();
    }

    /** A row that was inserted by hand under an id that no node can have is nobody's. */
    private static Optional<NodeId> parseId(String text) {
        try {
            return Optional.of(new NodeId(text));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private static <T> Map<String, T> byId(Connection connection, String query, Jdbc.RowReader<T> reader)
            throws SQLException {
        return ImmutableMap.copyOf(
                Jdbc.list(connection, query, row -> Map.entry(row.getString("node_id"), reader.read(row))));
    }

    private static NodeRow nodeRow(ResultSet row) throws SQLException {
        return new NodeRow(
                row.getInt("format_version"),
                row.getLong("epoch"),
                row.getBoolean("has_checkpoint"),
                instant(row, "written_at"),
                instant(row, "read_at"));
    }

    private static LeaseRow leaseRow(ResultSet row) throws SQLException {
        StoredReport report = new StoredReport(
                row.getString("state"),
                row.getString("received"),
                row.getObject("lag_millis", Long.class),
                row.getString("error"));
        return new LeaseRow(
                row.getLong("epoch"),
                row.getString("owner"),
                report,
                instant(row, "written_at"),
                instant(row, "read_at"));
    }

    /** Times travel as numbers, which no time zone of the driver or the session can shift. */
    private static String micros(String time, String alias) {
        return "TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', " + time + ") AS " + alias;
    }

    private static Instant instant(ResultSet row, String column) throws SQLException {
        return Instant.EPOCH.plus(row.getLong(column), ChronoUnit.MICROS);
    }

    static String describe(NodeId id, String location) {
        return "the checkpoint of node " + id + " in " + location;
    }

    long nodeEpoch() {
        return node == null ? 0 : node.epoch();
    }

    long leaseEpoch() {
        return lease == null ? 0 : lease.epoch();
    }

    Optional<NodeRecord> toRecord() {
        if (lease != null && lease.isHeld()) {
            return Optional.of(new NodeRecord(
                    id, lease.epoch(), lease.owner(), lease.report().toReport(), lease.renewedAt(), lease.readAt()));
        }
        if (node != null && node.hasCheckpoint()) {
            // The lease was deleted by hand. The node still exists, and its next owner writes a new one.
            return Optional.of(new NodeRecord(
                    id,
                    node.epoch(),
                    Backends.UNKNOWN_OWNER,
                    StoredReport.unreadable(),
                    node.updatedAt(),
                    node.readAt()));
        }
        return Optional.empty();
    }

    /** Refuses a node that a later release has written, or whose checkpoint may have been deleted. */
    void requireUsable(String location) {
        if (node != null) {
            Backends.requireKnownFormat(describe(id, location), node.formatVersion(), Tables.FORMAT_VERSION);
        } else if (lease != null && lease.isHeld()) {
            throw new StoreException.Unusable(
                    ("%s is missing, although the node has run; restore its row in %s, or delete its rows in %s and %s"
                                    + " too if it is to start anew")
                            .formatted(describe(id, location), Tables.NODES, Tables.LEASES, Tables.CLAIMS),
                    null);
        }
    }
}
