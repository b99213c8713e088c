package io.drainer.spi.copy;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.table.TableDefinition;
import java.util.List;

/** Reads the tables that a copy finds downstream. */
public interface TargetCatalog extends CopyCatalog {

    /**
     * Statements that leave the table as it is defined, with no rows.
     *
     * @param spelling the name for them to use, which the downstream takes for the table's
     */
    List<Entry.Sql> emptying(TableDefinition table, TableName spelling);

    /** An upstream's statement in this server's words, with its settings. Refuses one that would mean something else. */
    Entry.Sql restated(Entry.Sql statement);

    /** Whether an index that was made for a foreign key gives way to a later one on the same columns. */
    boolean hasImplicitIndexes();
}
