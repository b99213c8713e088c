package io.drainer.mysql.sink.schema;

import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.mysql.server.RawConnection;
import io.drainer.mysql.server.SqlText;
import java.sql.SQLException;

/**
 * An empty table of one node that alternates between two names. A RENAME that swaps tables leaves no trace, so it renames
 * this one too. The marker is never dropped: made anew, it could have the name that a stored intent saw.
 */
final class RenameMarker {
    private static final String SCHEMA = "tidb_binlog";

    private final RawConnection connection;
    private final DownstreamCatalog catalog;
    private final TableName even;
    private final TableName odd;

    RenameMarker(RawConnection connection, DownstreamCatalog catalog, NodeId node) {
        this.connection = connection;
        this.catalog = catalog;
        this.even = new TableName(SCHEMA, "rename_marker_" + node.digest() + "_0");
        this.odd = new TableName(SCHEMA, "rename_marker_" + node.digest() + "_1");
    }

    /** Its name now. It is created on first use. */
    TableName present() throws SQLException {
        if (catalog.definition(odd).isPresent()) {
            return odd;
        }
        if (catalog.definition(even).isEmpty()) {
            connection.execute("CREATE DATABASE IF NOT EXISTS " + SCHEMA);
            connection.execute("CREATE TABLE " + SqlText.quote(even) + " (unused INT PRIMARY KEY) ENGINE=InnoDB"
                    + " COMMENT 'Drainer renames this table to record that a swap of tables has run'");
        }
        return even;
    }

    /** A further move for a RENAME TABLE. */
    String move() throws SQLException {
        TableName from = present();
        return ", " + SqlText.quote(from) + " TO " + SqlText.quote(from.equals(even) ? odd : even);
    }
}
