package io.drainer.mysql.sink.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.model.statement.Ddl.ObjectType;
import io.drainer.mysql.server.RawConnection;
import io.drainer.mysql.server.SqlFailures;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.sink.schema.DownstreamCatalog.Item;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Keeps what {@link OrphanedObjects} has opened across a crash. An account that may not use the table goes without. */
record OpenedRows(RawConnection connection, NodeId node) {
    private static final String TABLE = "tidb_binlog.drainer_opened";

    /** The latest first. */
    List<Item> read() throws SQLException {
        List<Item> items = new ArrayList<>();
        ifAvailable(() -> items.addAll(connection.list(
                ours("SELECT object_type, schema_name, object_name FROM").append(" ORDER BY id DESC"),
                row -> new Item(
                        ObjectType.valueOf(row.getString(1)),
                        new TableName(new String(row.getBytes(2), UTF_8), new String(row.getBytes(3), UTF_8))))));
        return items;
    }

    void add(Item item) throws SQLException {
        ifAvailable(() -> {
            connection.execute("CREATE DATABASE IF NOT EXISTS tidb_binlog");
            connection.execute("CREATE TABLE IF NOT EXISTS " + TABLE + " (id BIGINT AUTO_INCREMENT PRIMARY KEY,"
                    + " node_id VARBINARY(128) NOT NULL, object_type VARCHAR(16) NOT NULL,"
                    + " schema_name VARBINARY(256) NOT NULL, object_name VARBINARY(256) NOT NULL) ENGINE=InnoDB");
            connection.execute(DownstreamCatalog.bind(
                    "INSERT INTO " + TABLE + " VALUES (NULL, ?, ?, ?, ?)",
                    node.value(),
                    item.type().name(),
                    item.name().schema(),
                    item.name().table()));
        });
    }

    void clear() throws SQLException {
        ifAvailable(() -> connection.execute(ours("DELETE FROM")));
    }

    private SqlText ours(String verb) {
        return DownstreamCatalog.bind(verb + " " + TABLE + " WHERE node_id = ?", node.value());
    }

    private static void ifAvailable(DdlStep step) throws SQLException {
        try {
            step.run();
        } catch (SQLException e) {
            if (!DownstreamCatalog.isMissing(e) && !SqlFailures.isDenied(e)) {
                throw e;
            }
        }
    }
}
