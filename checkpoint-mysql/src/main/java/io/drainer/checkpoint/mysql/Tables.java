package io.drainer.checkpoint.mysql;

import com.google.common.collect.ImmutableMap;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/** The store's tables. Times are in UTC. */
final class Tables {
    static final int FORMAT_VERSION = 1;
    static final String SCHEMA = "tidb_binlog";
    static final String NODES = SCHEMA + ".drainer_nodes";
    static final String PARTS = SCHEMA + ".drainer_parts";
    static final String LEASES = SCHEMA + ".drainer_leases";
    static final String CLAIMS = SCHEMA + ".drainer_claims";
    static final String FIGURES = SCHEMA + ".drainer_figures";

    private static final int CREATE_ATTEMPTS = 3;
    private static final ImmutableMap<String, String> COLUMNS = ImmutableMap.of(
            NODES, """
            node_id VARCHAR(128) NOT NULL PRIMARY KEY,
            format_version INT NOT NULL,
            epoch BIGINT NOT NULL,
            upstream_id TEXT,
            `position` LONGTEXT,
            parts LONGTEXT,
            updated_at DATETIME(3) NOT NULL
            """,
            PARTS, """
            node_id VARCHAR(128) NOT NULL PRIMARY KEY,
            large_parts LONGTEXT
            """,
            LEASES, """
            node_id VARCHAR(128) NOT NULL PRIMARY KEY,
            epoch BIGINT NOT NULL,
            owner TEXT NOT NULL,
            state VARCHAR(32) NOT NULL,
            received LONGTEXT,
            lag_millis BIGINT,
            error LONGTEXT,
            renewed_at DATETIME(3) NOT NULL
            """,
            CLAIMS, """
            schema_name VARCHAR(192) NOT NULL,
            table_name VARCHAR(192) NOT NULL,
            node_id VARCHAR(128) NOT NULL,
            PRIMARY KEY (schema_name, table_name),
            KEY by_node (node_id)
            """);

    private static final String FIGURES_COLUMNS = """
            node_id VARCHAR(128) NOT NULL PRIMARY KEY,
            epoch BIGINT NOT NULL,
            figures LONGTEXT NOT NULL
            """;

    private Tables() {}

    /** Looks before it creates, because even IF NOT EXISTS needs the CREATE privilege and takes an exclusive lock. */
    static void createAbsent(Connection connection) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            try {
                for (Map.Entry<String, String> table : COLUMNS.entrySet()) {
                    createIfAbsent(connection, table.getKey(), table.getValue());
                }
                createFiguresIfAllowed(connection);
                return;
            } catch (SQLException e) {
                // Nodes that start together queue up behind each other's CREATE.
                if (!Failures.isLockTimeout(e) || attempt == CREATE_ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    /** An account that has just the other tables, or has lost CREATE since it made them, can still run a node. */
    private static void createFiguresIfAllowed(Connection connection) throws SQLException {
        try {
            createIfAbsent(connection, FIGURES, FIGURES_COLUMNS);
        } catch (SQLException e) {
            if (!Failures.isPrivilegeDenied(e)) {
                throw e;
            }
        }
    }

    private static void createIfAbsent(Connection connection, String table, String columns) throws SQLException {
        if (Jdbc.listIfTableExists(connection, "SELECT 1 FROM " + table + " LIMIT 0", row -> true)
                .isPresent()) {
            return;
        }
        String findSchema = "SELECT 1 FROM information_schema.schemata WHERE schema_name = " + Jdbc.literal(SCHEMA);
        if (!Jdbc.exists(connection, findSchema)) {
            Jdbc.update(connection, "CREATE DATABASE IF NOT EXISTS " + SCHEMA);
        }
        Jdbc.update(
                connection,
                "CREATE TABLE IF NOT EXISTS %s (%s) ENGINE=InnoDB ROW_FORMAT=DYNAMIC CHARSET=utf8mb4 COLLATE=utf8mb4_bin"
                        .formatted(table, columns));
    }
}
