package io.drainer.spi.copy;

import io.drainer.checkpoint.TableName;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.ListedTable;
import java.util.List;
import java.util.Optional;

/** What a copy asks of either side, through one connection. */
public interface CopyCatalog extends AutoCloseable {
    /** The things that a table can have on one side alone. */
    enum Part {
        COLUMN,
        INDEX,
        PARTITIONING,
        TRIGGER
    }

    /** Those outside the system schemas. */
    List<ListedTable> tables();

    /** Without the statistics of {@link #tables}, which can take long. */
    List<TableName> tableNames();

    List<ForeignKey> foreignKeys();

    /** Empty if the server cannot open this MERGE table, because a member is missing or differs from it. */
    Optional<List<TableName>> members(TableName merge);

    /** The names of the table's parts of one kind. For partitioning, that is its method. */
    List<String> parts(TableName table, Part kind);

    /** How many connections the account may have at once. */
    int connectionLimit();

    @Override
    void close();
}
