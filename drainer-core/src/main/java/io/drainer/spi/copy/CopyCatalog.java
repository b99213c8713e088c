package io.drainer.spi.copy;

import io.drainer.checkpoint.TableName;
import io.drainer.spi.TableCatalog;
import java.util.List;
import java.util.Optional;

/** What else a copy asks of either side. */
public interface CopyCatalog extends TableCatalog {
    /** The things that a table can have on one side alone. */
    enum Part {
        COLUMN("column"),
        INDEX("index"),
        PARTITIONING("partitioning by"),
        TRIGGER("trigger");

        /** What stands before the part's name in a message. */
        public final String words;

        Part(String words) {
            this.words = words;
        }
    }

    /** Empty if the server cannot open this MERGE table, because a member is missing or differs from it. */
    Optional<List<TableName>> members(TableName merge);

    /** The names of the table's parts of one kind. For partitioning, that is its method. */
    List<String> parts(TableName table, Part kind);

    /** How many connections the account may have at once. */
    int connectionLimit();
}
