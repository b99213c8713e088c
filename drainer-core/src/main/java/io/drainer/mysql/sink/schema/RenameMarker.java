package io.drainer.mysql.sink.schema;

import com.google.common.collect.ImmutableList;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.SystemSchemas;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.List;
import java.util.Map;

/**
 * An empty table of one node that alternates between two names. A RENAME that swaps tables leaves no trace, so it renames
 * this one too. The marker is never dropped: made anew, it could have the name that a stored intent saw.
 */
final class RenameMarker {

    private final DdlSession downstream;
    private final TableName even;
    private final TableName odd;
    /** Its name from the first move to the last, on a server whose crash can leave a RENAME half done. */
    private final TableName between;

    RenameMarker(DdlSession downstream, NodeId node) {
        this.downstream = downstream;
        this.even = new TableName(SystemSchemas.OWN, "rename_marker_" + node.digest() + "_0");
        this.odd = new TableName(SystemSchemas.OWN, "rename_marker_" + node.digest() + "_1");
        this.between = new TableName(SystemSchemas.OWN, "rename_marker_" + node.digest() + "_busy");
    }

    /** Its name now. It is created on first use. */
    TableName present() {
        if (downstream.table(odd).exists()) {
            return odd;
        }
        if (!downstream.table(even).exists()) {
            requireWhole();
            downstream.execute("CREATE DATABASE IF NOT EXISTS " + SystemSchemas.OWN);
            downstream.execute("CREATE TABLE " + SqlText.quote(even) + " (unused INT PRIMARY KEY) ENGINE=InnoDB"
                    + " COMMENT 'Drainer renames this table to record that a swap of tables has run'");
        }
        return even;
    }

    private void requireWhole() {
        if (!downstream.session().has(Trait.CRASH_SAFE_RENAME)
                && downstream.table(between).exists()) {
            throw new DrainerException(
                    ErrorCode.REPLAY_UNSAFE,
                    "the downstream crashed in the middle of a RENAME TABLE, and may have made only some of its moves",
                    "make the remaining moves there by hand, DROP TABLE %s, and pass over the statement with `drainer skip`"
                            .formatted(SqlText.quote(between)));
        }
    }

    /** The moves of a RENAME TABLE, with the marker's own. */
    List<Map.Entry<TableName, TableName>> around(List<Map.Entry<TableName, TableName>> moves) {
        TableName from = present();
        TableName to = from.equals(even) ? odd : even;
        ImmutableList.Builder<Map.Entry<TableName, TableName>> all = ImmutableList.builder();
        return downstream.session().has(Trait.CRASH_SAFE_RENAME)
                ? all.addAll(moves).add(Map.entry(from, to)).build()
                : all.add(Map.entry(from, between))
                        .addAll(moves)
                        .add(Map.entry(between, to))
                        .build();
    }
}
