package io.drainer.checkpoint.mysql;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.StoreException;
import io.drainer.checkpoint.TableName;
import io.drainer.checkpoint.backend.Backends;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;

/**
 * Reads and writes claims. A write takes the node's id from a subquery that finds nothing once the lease has ended, and
 * whose shared lock keeps the lease from ending meanwhile. It asks the table of leases, because the node's own row is
 * locked for as long as a data transaction lasts.
 */
record ClaimRows(Connection connection, Lease lease) {
    private static final int ATTEMPTS = 20;

    static Map<TableName, NodeId> readAll(Connection connection) throws SQLException {
        return read(connection, "TRUE");
    }

    private static Map<TableName, NodeId> read(Connection connection, String condition) throws SQLException {
        String query = "SELECT schema_name, table_name, node_id FROM " + Tables.CLAIMS + " WHERE " + condition;
        return ImmutableSortedMap.copyOf(Jdbc.list(connection, query, ClaimRows::decode));
    }

    private static Map.Entry<TableName, NodeId> decode(ResultSet row) throws SQLException {
        TableName table = new TableName(row.getString("schema_name"), row.getString("table_name"));
        try {
            return Map.entry(table, new NodeId(row.getString("node_id")));
        } catch (IllegalArgumentException e) {
            throw new StoreException.Unusable(
                    "the claim on %s is damaged: %s; correct or delete its row in %s"
                            .formatted(table, e.getMessage(), Tables.CLAIMS),
                    e);
        }
    }

    void claim(Set<TableName> tables) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            Map<TableName, NodeId> claims = read(connection, among(tables));
            Jdbc.requireMatch(Jdbc.exists(connection, findLease()), lease);
            Backends.requireUnclaimed(lease.node(), tables, claims);
            try {
                insert(Sets.difference(tables, claims.keySet()));
                return;
            } catch (SQLException e) {
                if (e.getErrorCode() == Jdbc.NULL_NOT_ALLOWED) {
                    throw new StoreException.Fenced(lease.node(), lease.epoch());
                }
                // After a duplicate, the next round finds who was faster.
                if (e.getErrorCode() != Jdbc.DUPLICATE_KEY || attempt == ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    private void insert(Set<TableName> tables) throws SQLException {
        if (tables.isEmpty()) {
            return;
        }
        StringJoiner rows = new StringJoiner(", ");
        // In key order, so that rivals queue up and do not deadlock. One guarded row fails the whole statement.
        for (TableName table : ImmutableSortedSet.copyOf(tables)) {
            String holder = rows.length() == 0 ? "(" + findLease() + ")" : Jdbc.literal(lease.node());
            rows.add("(" + Jdbc.literal(table.schema()) + ", " + Jdbc.literal(table.table()) + ", " + holder + ")");
        }
        Jdbc.update(connection, "INSERT INTO " + Tables.CLAIMS + " (schema_name, table_name, node_id) VALUES " + rows);
    }

    void release(Set<TableName> tables) throws SQLException {
        delete(among(tables));
    }

    void releaseAll() throws SQLException {
        delete("TRUE");
    }

    private void delete(String condition) throws SQLException {
        String delete = "DELETE FROM %s WHERE node_id = (%s) AND (%s)".formatted(Tables.CLAIMS, findLease(), condition);
        Jdbc.requireMatch(Jdbc.update(connection, delete) || Jdbc.exists(connection, findLease()), lease);
    }

    private String findLease() {
        return "SELECT node_id FROM " + Tables.LEASES + " WHERE " + Jdbc.heldBy(lease);
    }

    private static String among(Set<TableName> tables) {
        Map<String, StringJoiner> bySchema = new TreeMap<>();
        for (TableName table : tables) {
            bySchema.computeIfAbsent(table.schema(), unused -> new StringJoiner(", "))
                    .add(Jdbc.literal(table.table()));
        }
        StringJoiner condition = new StringJoiner(" OR ").setEmptyValue("FALSE");
        bySchema.forEach((schema, names) ->
                condition.add("schema_name = " + Jdbc.literal(schema) + " AND table_name IN (" + names + ")"));
        return condition.toString();
    }
}
