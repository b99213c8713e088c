package io.drainer.it.history;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.spi.Source;
import io.drainer.spi.TableReader;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The upstream of one history, with a database that is empty at first. Each write returns a position that a node's own
 * covers once it has that write, and not before; a stream must be able to reach it with no further write.
 */
public interface HistoryUpstream extends Link {
    /** Every table has these columns. */
    String COLUMNS = "(id INT PRIMARY KEY, n BIGINT NOT NULL)";

    /** What happens to the column {@code n} of one row. Null stands for no row. */
    record Change(
            TableName table,
            int id,
            @Nullable Long before,
            @Nullable Long after) {}

    /** A source for a new process. Its configured start lies before the first write. */
    Source newSource();

    /** Present if nodes are to begin with a copy. The configured start is then the end of what is written. */
    default Optional<TableReader> tableReader() {
        return Optional.empty();
    }

    Position createTable(TableName table);

    Position dropTable(TableName table);

    /** Commits the changes as one transaction. A row may change more than once. */
    Position commit(List<Change> changes);
}
