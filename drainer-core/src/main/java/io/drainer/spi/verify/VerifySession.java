package io.drainer.spi.verify;

import io.drainer.checkpoint.TableName;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.model.table.CaseRule;
import io.drainer.model.table.TableDefinition;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A connection to one side, for one thread at a time. It writes nothing, and locks no row. So the position at which it reads
 * is not known exactly, and the caller bounds it from outside.
 *
 * <p>Its methods throw {@link OutageException} if the side is down, {@link DrainerException} if it refuses, and
 * {@link Redefined} if DDL gets in their way.
 */
public interface VerifySession extends AutoCloseable {
    CaseRule caseRule();

    /** Equal for two sides that print the same expression in the same way. */
    String series();

    /** The tables and views outside the system schemas, each with about how many rows it has upstream, and 0 downstream. */
    Map<TableName, Long> tables();

    /**
     * Empty if there is no such table or view. An account that may not see the name is refused, whether or not it exists.
     *
     * @param names gives the downstream's names for those that the definition holds
     * @param alike whether the two sides are of one {@link #series} and are meant to have the same tables
     */
    Optional<DefinitionText> definition(TableName name, Renaming names, boolean alike);

    /** A text that quotes a {@link #definition}, without the passwords in that. */
    String withoutPasswords(String text);

    /** The columns and keys of a table that has just been seen to exist. */
    TableDefinition table(TableName name);

    boolean hasRows(TableName table);

    /** Contacts nothing. {@code key} is a part of the columns, and empty for a table that has none. */
    RowScanner scanner(TableName table, List<ComparedColumn> columns, List<ComparedColumn> key);

    /** Until {@link #endSnapshot}, all scans of transactional tables see the side as it is now. */
    void beginSnapshot();

    void endSnapshot();

    @Override
    void close();
}
