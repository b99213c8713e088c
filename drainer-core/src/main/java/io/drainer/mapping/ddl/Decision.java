package io.drainer.mapping.ddl;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.state.Placement;
import java.util.List;
import java.util.Set;

/**
 * What to do downstream for a {@linkplain Deferred deferred} statement, in this order.
 *
 * @param obsolete tables to drop, which had been renamed out of the filter
 * @param toCopy tables whose rows the stream cannot bring
 * @param diverging upstream tables whose columns the statement may set apart from their target's, because it is left out or
 *     the target is merged
 * @param placement as it is once the statements have run
 */
public record Decision(
        Set<TableName> obsolete,
        Set<TableName> toCopy,
        List<Entry.Sql> statements,
        Set<TableName> diverging,
        Placement placement) {}
