package io.drainer.spi.copy;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import java.util.List;

/** What a copy needs of a downstream, beside connections to write through. Creating one contacts nothing. */
public interface CopyTargets {
    TargetCatalog catalog();

    /** Statements that drop the table or view of this name, if there is one. */
    List<Entry.Sql> removal(TableName name);

    /** A statement that gives a database this default collation. */
    Entry.Sql collating(String database, String collation);

    /** As {@link TableReader#lacksConnections}. */
    boolean lacksConnections(Throwable failure);
}
