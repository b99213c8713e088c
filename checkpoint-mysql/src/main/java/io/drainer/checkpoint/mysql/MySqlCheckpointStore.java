package io.drainer.checkpoint.mysql;

import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointWriter;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeRecord;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Report;
import io.drainer.checkpoint.Revision;
import io.drainer.checkpoint.StoreContext;
import io.drainer.checkpoint.TableName;
import io.drainer.checkpoint.backend.StoredReport;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The store on MySQL or TiDB.
 *
 * <p>Every write is one autocommit statement, which the server finishes by itself: a process that freezes holds no
 * lock. The only exception is a joined save, whose transaction is the engine's to end.
 *
 * <p>A node's epoch is kept twice, and one statement raises both. The copy in the node's row fences saves. The copy in
 * the lease's row fences everything else, which therefore never waits for a data transaction. Both rows outlive a
 * removal, so that no epoch is given out twice.
 */
final class MySqlCheckpointStore implements CheckpointStore {
    private final boolean inDownstream;
    private final String location;
    private final Sessions sessions;
    private final CheckpointWriter checkpoints;

    MySqlCheckpointStore(StoreContext.SqlServer server) {
        this.inDownstream = server.isDownstream();
        this.location = server.address() + "/" + Tables.SCHEMA;
        this.sessions = new Sessions(server, location);
        this.checkpoints = new CheckpointRows(this::update);
    }

    @Override
    public String location() {
        return location;
    }

    @Override
    public Optional<Checkpoint> checkpoint(NodeId node) {
        return revision(node).map(Revision::checkpoint);
    }

    @Override
    public Optional<Revision> revision(NodeId node) {
        return sessions.call(connection -> CheckpointRows.read(connection, node, location));
    }

    @Override
    public Optional<NodeRecord> node(NodeId node) {
        return sessions.call(connection -> NodeRows.read(connection, node)).toRecord();
    }

    @Override
    public List<NodeRecord> nodes() {
        return sessions.call(NodeRows::readAll).stream()
                .flatMap(rows -> rows.toRecord().stream())
                .toList();
    }

    @Override
    public Map<TableName, NodeId> claims() {
        return sessions.call(ClaimRows::readAll);
    }

    @Override
    public Lease acquire(NodeId node, long seenEpoch, String owner) {
        return sessions.call(connection -> {
            NodeRows rows = NodeRows.read(connection, node);
            rows.requireUsable(location);
            Lease seen = new Lease(node, seenEpoch);
            Jdbc.requireMatch(rows.toRecord().map(NodeRecord::epoch).orElse(0L) == seenEpoch, seen);
            Tables.createAbsent(connection);
            insertAbsent(connection, rows);
            long epoch = Math.max(rows.nodeEpoch(), rows.leaseEpoch()) + 1;
            String changes = raiseEpoch(epoch, owner, StoredReport.of(Report.of(NodeState.RUNNING)));
            Jdbc.requireMatch(updateBoth(connection, node, rows.nodeEpoch(), rows.leaseEpoch(), changes), seen);
            return new Lease(node, epoch);
        });
    }

    /** Rows of epoch 0 mean the same as no rows, and give rivals something to compare and set. */
    private static void insertAbsent(Connection connection, NodeRows rows) throws SQLException {
        String id = Jdbc.literal(rows.id());
        if (rows.node() == null) {
            Jdbc.update(
                    connection,
                    "INSERT IGNORE INTO " + Tables.NODES + " (node_id, format_version, epoch, updated_at)" + " VALUES ("
                            + id + ", " + Tables.FORMAT_VERSION + ", 0, UTC_TIMESTAMP(3))");
        }
        if (!Jdbc.exists(connection, "SELECT 1 FROM " + Tables.PARTS + " WHERE node_id = " + id)) {
            Jdbc.update(connection, "INSERT IGNORE INTO " + Tables.PARTS + " (node_id) VALUES (" + id + ")");
        }
        if (rows.lease() == null) {
            Jdbc.update(
                    connection,
                    "INSERT IGNORE INTO " + Tables.LEASES + " (node_id, epoch, owner, state, renewed_at)" + " VALUES ("
                            + id + ", 0, '', " + Jdbc.literal(NodeRows.VACANT) + ", UTC_TIMESTAMP(3))");
        }
    }

    /** The node's row is locked first, so that the owner can renew while this waits for its data transaction. */
    private static boolean updateBoth(
            Connection connection, NodeId node, long nodeEpoch, long leaseEpoch, String changes) throws SQLException {
        return Jdbc.update(
                connection,
                "UPDATE " + Tables.NODES + " n STRAIGHT_JOIN " + Tables.LEASES + " l"
                        + " ON l.node_id = n.node_id LEFT JOIN " + Tables.PARTS + " p ON p.node_id = n.node_id SET "
                        + changes
                        + " WHERE n.node_id = " + Jdbc.literal(node) + " AND n.epoch = " + nodeEpoch + " AND l.epoch = "
                        + leaseEpoch);
    }

    private static String raiseEpoch(long epoch, String owner, StoredReport report) {
        return "n.epoch = " + epoch + ", l.epoch = " + epoch + ", l.owner = " + Jdbc.literal(owner) + ", "
                + publish(report);
    }

    private static String publish(StoredReport report) {
        return "l.state = " + Jdbc.literal(report.state())
                + ", l.received = " + Jdbc.literal(report.received())
                + ", l.lag_millis = " + Objects.toString(report.lagMillis(), "NULL")
                + ", l.error = " + Jdbc.literal(report.error())
                + ", l.renewed_at = UTC_TIMESTAMP(3)";
    }

    @Override
    public void renew(Lease lease, Report report) {
        String changes = publish(StoredReport.of(report));
        Jdbc.requireMatch(
                update("UPDATE " + Tables.LEASES + " l SET " + changes + " WHERE " + Jdbc.heldBy(lease)), lease);
    }

    @Override
    public void publishFigures(Lease lease, Map<String, Long> figures) {
        sessions.run(connection -> FigureRows.publish(connection, lease, figures));
    }

    @Override
    public Map<String, Long> figures(NodeId node, long epoch) {
        return sessions.call(connection -> FigureRows.read(connection, node, epoch));
    }

    private boolean update(String statement) {
        return sessions.call(connection -> Jdbc.update(connection, statement));
    }

    @Override
    public void save(Lease lease, @Nullable Position from, Checkpoint next) {
        checkpoints.save(lease, from, next);
    }

    @Override
    public Revision revise(Lease lease, Revision from, Checkpoint next) {
        return checkpoints.revise(lease, from, next);
    }

    @Override
    public void claim(Lease lease, Set<TableName> tables) {
        sessions.run(connection -> new ClaimRows(connection, lease).claim(tables));
    }

    @Override
    public void release(Lease lease, Set<TableName> tables) {
        sessions.run(connection -> new ClaimRows(connection, lease).release(tables));
    }

    /** Claims go first. A crash in between leaves a node that can be removed again, or run and claim anew. */
    @Override
    public void remove(Lease lease) {
        String changes = raiseEpoch(lease.epoch() + 1, "", new StoredReport(NodeRows.VACANT, null, null, null))
                + ", n.upstream_id = NULL, n.`position` = NULL, n.parts = NULL, p.large_parts = NULL, n.updated_at = UTC_TIMESTAMP(3)";
        sessions.run(connection -> {
            new ClaimRows(connection, lease).releaseAll();
            Jdbc.requireMatch(updateBoth(connection, lease.node(), lease.epoch(), lease.epoch(), changes), lease);
        });
    }

    /** Tries a write that matches no row, which meets whatever a renewal would: read-only modes and global locks. */
    @Override
    public void requireWritable() {
        sessions.run(connection -> {
            try {
                Jdbc.update(connection, "UPDATE " + Tables.LEASES + " SET epoch = epoch WHERE node_id = ''");
            } catch (SQLException e) {
                if (!Jdbc.isMissingTable(e)) {
                    throw e;
                }
            }
        });
    }

    @Override
    public boolean joinsTransactions() {
        return inDownstream;
    }

    @Override
    public CheckpointWriter join(Connection downstream) {
        if (!inDownstream) {
            return CheckpointStore.super.join(downstream);
        }
        return new CheckpointRows(statement -> {
            try {
                return Jdbc.update(downstream, statement);
            } catch (SQLException e) {
                throw Failures.translate(location, e);
            }
        });
    }

    @Override
    public void close() {
        sessions.close();
    }
}
