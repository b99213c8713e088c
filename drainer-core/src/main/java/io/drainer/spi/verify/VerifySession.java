package io.drainer.spi.verify;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.model.table.CaseRule;
import io.drainer.model.table.TableDefinition;
import io.drainer.spi.ContentionException;
import io.drainer.spi.TableCatalog;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * A connection to one side of a comparison. It writes nothing, and locks no row. So the position at which it reads is not
 * known exactly, and the caller bounds it from outside. Both sides are of one family, so one kind of session serves them.
 *
 * <p>Its methods throw {@link OutageException} if the side is down, {@link DrainerException} if it refuses, and
 * {@link ContentionException} if DDL gets in their way.
 */
public interface VerifySession extends TableCatalog {
    CaseRule caseRule();

    /** Equal for two sides that print the same expression in the same way. */
    String series();

    /** As the server gives it. */
    String version();

    /** Asked of the downstream, and told to both sides. */
    Pairing asDownstreamOf(String upstreamVersion);

    /** A {@link #table} with its columns declared in words that the other side has for them too. */
    Optional<TableDefinition> comparedTable(TableName name, Pairing pairing);

    /**
     * Empty if there is no such table or view. An account that may not see the name is refused, whether or not it exists.
     *
     * @param names gives the downstream's names for those that the definition holds
     * @param alike whether the two sides are of one {@link #series} and are meant to have the same tables
     */
    Optional<DefinitionText> definition(TableName name, Renaming names, boolean alike, Pairing pairing);

    /** A text that quotes a {@link #definition}, without the passwords in that. */
    String withoutPasswords(String text);

    /** Contacts nothing. {@code key} is a part of the columns, and empty for a table that has none. */
    RowScanner scanner(TableDefinition table, List<ComparedColumn> columns, List<ComparedColumn> key, Pairing pairing);

    /** Until {@link #endSnapshot}, all scans of transactional tables see the side as it is now. */
    void beginSnapshot();

    void endSnapshot();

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
