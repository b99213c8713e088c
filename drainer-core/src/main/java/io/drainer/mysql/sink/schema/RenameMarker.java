package io.drainer.mysql.sink.schema;

import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.model.table.SystemSchemas;
import io.drainer.mysql.server.SqlText;

/**
 * An empty table of one node that alternates between two names. A RENAME that swaps tables leaves no trace, so it renames
 * this one too. The marker is never dropped: made anew, it could have the name that a stored intent saw.
 */
final class RenameMarker {

    private final DdlSession downstream;
    private final TableName even;
    private final TableName odd;

    RenameMarker(DdlSession downstream, NodeId node) {
        this.downstream = downstream;
        this.even = new TableName(SystemSchemas.OWN, "rename_marker_" + node.digest() + "_0");
        this.odd = new TableName(SystemSchemas.OWN, "rename_marker_" + node.digest() + "_1");
    }

    /** Its name now. It is created on first use. */
    TableName present() {
        if (downstream.table(odd).exists()) {
            return odd;
        }
        if (!downstream.table(even).exists()) {
            downstream.execute("CREATE DATABASE IF NOT EXISTS " + SystemSchemas.OWN);
            downstream.execute("CREATE TABLE " + SqlText.quote(even) + " (unused INT PRIMARY KEY) ENGINE=InnoDB"
                    + " COMMENT 'Drainer renames this table to record that a swap of tables has run'");
        }
        return even;
    }

    /** A further move for a RENAME TABLE. */
    String move() {
        TableName from = present();
        return ", " + SqlText.quote(from) + " TO " + SqlText.quote(from.equals(even) ? odd : even);
    }
}
