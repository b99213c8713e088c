package io.drainer.spi.verify;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.ForeignKey;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** A session on the upstream, which also tells what its log means for a table. */
public interface UpstreamVerifySession extends VerifySession {
    LoggedRows loggedRows();

    /** All that the account can see, with table names folded by the {@link #caseRule}. */
    List<ForeignKey> foreignKeys();

    /** The columns of a table in the order of its row images; none if the account cannot see it. */
    List<ColumnDefinition> columns(TableName table);

    /** The other tables, by folded names, under which a change to the rows of one of these may be logged. */
    Set<TableName> tablesThatWriteInto(List<TableName> tables);

    /**
     * Returns once sessions see all that a position of this kind would cover now. A commit can be in the log before that.
     *
     * @param tryAgain pauses and returns true, or returns false once the time is up
     * @throws Unsettled if the time is up
     */
    void awaitLoggedCommits(Position like, BooleanSupplier tryAgain);
}
