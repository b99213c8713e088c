package io.drainer.spi;

import io.drainer.checkpoint.TableName;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.ListedTable;
import io.drainer.model.table.TableDefinition;
import java.util.List;
import java.util.Optional;

/**
 * The tables of either side, as a copy or a comparison asks about them through one connection. For one thread at a time.
 * Any call may throw a {@link ContentionException}.
 */
public interface TableCatalog extends AutoCloseable {
    /** The tables and views outside the system schemas. */
    List<TableName> tableNames();

    /** The same with their engines, which takes longer. The estimates of rows can take longer still. */
    List<ListedTable> listTables(boolean withRows);

    /** Empty for a view, and for a table that the account cannot see. */
    Optional<TableDefinition> table(TableName name);

    /** The table with the true members of each ENUM and SET, so that it can be compared with another. */
    TableDefinition withExactMembers(TableDefinition table);

    /** All that the account can see, with table names folded by this side's rule for letter case. */
    List<ForeignKey> foreignKeys();

    boolean hasRows(TableName table);

    @Override
    void close();
}
