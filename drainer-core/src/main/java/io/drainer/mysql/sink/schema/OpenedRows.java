package io.drainer.mysql.sink.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.model.statement.Ddl.ObjectType;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.SchemaObject;
import java.util.List;

/** Keeps what {@link OrphanedObjects} has opened across a crash. An account that may not use the table goes without. */
record OpenedRows(Session session, NodeId node) {
    private static final OwnTable TABLE = new OwnTable(
            "drainer_opened",
            "id BIGINT AUTO_INCREMENT PRIMARY KEY, node_id VARBINARY(128) NOT NULL, object_type VARCHAR(16) NOT NULL,"
                    + " schema_name VARBINARY(256) NOT NULL, object_name VARBINARY(256) NOT NULL");
    private static final String OURS = " FROM " + TABLE.qualified() + " WHERE node_id = ?";

    /** The latest first. */
    List<SchemaObject> read() {
        return DdlSession.ifAvailable(() -> session.list(
                        "SELECT object_type, schema_name, object_name" + OURS + " ORDER BY id DESC",
                        row -> new SchemaObject(
                                ObjectType.valueOf(row.getString(1)),
                                new TableName(new String(row.getBytes(2), UTF_8), new String(row.getBytes(3), UTF_8))),
                        node.value()))
                .orElse(List.of());
    }

    void add(SchemaObject object) {
        String insert = "INSERT INTO " + TABLE.qualified() + " VALUES (NULL, ?, ?, ?, ?)";
        TableName name = object.name();
        var unused = DdlSession.ifAvailable(
                () -> TABLE.write(session, insert, node.value(), object.type().name(), name.schema(), name.table()));
    }

    void clear() {
        var unused = DdlSession.ifAvailable(() -> session.execute("DELETE" + OURS, node.value()));
    }
}
