package io.drainer.tidb.schema;

import io.drainer.checkpoint.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a DDL job means for the downstream. */
public sealed interface JobOutcome {
    /**
     * A statement to run.
     *
     * @param text null where the statement in the binlog is right as it stands
     */
    record Run(@Nullable String text, String database) implements JobOutcome {
        static Run asLogged(String database) {
            return new Run(null, database);
        }

        static Run rewritten(String text) {
            return new Run(text, "");
        }
    }

    /**
     * A statement that defines a table or a database, to be run as its {@link Restatement}.
     *
     * @param before the table as it was, if it existed
     */
    record Define(String database, Job job, @Nullable TableInfo before) implements JobOutcome {}

    /** Nothing is to be run. */
    record Skip() implements JobOutcome {}

    /** These tables were made in one batch, as a restore does before it loads rows that no binlog shows. */
    record Restored(List<TableName> tables) implements JobOutcome {}

    /** The job cannot be replicated. */
    record Refuse(String problem) implements JobOutcome {}
}
