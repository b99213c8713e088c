package io.drainer.tidb.adopt;

import io.drainer.checkpoint.TableName;
import io.drainer.model.table.SystemSchemas;

/**
 * A checkpoint table of the Go drainer.
 *
 * @param inDownstream false for the server that {@code host} under {@code [syncer.to.checkpoint]} names
 */
public record OldTable(boolean inDownstream, TableName name) {
    public static final TableName DEFAULT_NAME = new TableName(SystemSchemas.OWN, "checkpoint");
}
