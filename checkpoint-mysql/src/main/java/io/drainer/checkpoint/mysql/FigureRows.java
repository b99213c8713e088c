package io.drainer.checkpoint.mysql;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableMap;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/**
 * The figures of each node's last owner, as a JSON object. They have a table of their own, because the store's account
 * may not alter the table of leases, and because a node must run without them.
 */
final class FigureRows {
    private static final ObjectMapper JSON = new ObjectMapper();

    private FigureRows() {}

    static void publish(Connection connection, Lease lease, Map<String, Long> figures) throws SQLException {
        String statement = "REPLACE INTO %s (node_id, epoch, figures) SELECT node_id, epoch, %s FROM %s WHERE %s"
                .formatted(Tables.FIGURES, CheckpointRows.toJson(figures), Tables.LEASES, Jdbc.heldBy(lease));
        Jdbc.requireMatch(Jdbc.update(connection, statement), lease);
    }

    static Map<String, Long> read(Connection connection, NodeId node, long epoch) throws SQLException {
        String query = "SELECT figures FROM " + Tables.FIGURES + " WHERE " + Jdbc.heldBy(new Lease(node, epoch));
        try {
            List<String> found = Jdbc.list(connection, query, row -> row.getString(1));
            return found.isEmpty() ? Map.of() : parse(found.get(0));
        } catch (SQLException e) {
            // The account may have been granted the other tables one by one.
            if (Failures.isPrivilegeDenied(e)) {
                return Map.of();
            }
            throw e;
        }
    }

    private static Map<String, Long> parse(String json) {
        try {
            return JSON.readTree(json).properties().stream()
                    .filter(field -> field.getValue().isIntegralNumber())
                    .collect(ImmutableMap.toImmutableMap(
                            Map.Entry::getKey, field -> field.getValue().longValue()));
        } catch (JsonProcessingException damaged) {
            return Map.of();
        }
    }
}
