package io.drainer.spi.copy;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.table.Unreplicable;
import io.drainer.spi.check.Verdict;
import java.util.List;
import java.util.Map;

/** Reads the upstream outside any snapshot. Definitions come as statements like those of its change stream. */
public interface UpstreamCatalog extends CopyCatalog {
    /** A database, with the routines and events that are to be copied with it. */
    record Database(String name, Entry.Sql create, String collation, List<Program> programs) {}

    /**
     * A routine or an event.
     *
     * @param collation the database's when it was created, which its parameters and variables keep for good
     */
    record Program(Entry.Sql drop, Entry.Sql create, String collation) {}

    /** The end of what is committed, in the form of the node's position. Refuses a server that is behind the node. */
    Position position(Progress node);

    /**
     * Names the server that this has reached, from its last restart or reset to its next. Within one incarnation the
     * history only grows. Any other may have lost its end.
     */
    String incarnation();

    List<String> databases();

    /** Fails unless the account's rights prove that this listing has every table that the node's filter takes. */
    Verdict visibility(List<TableName> listed);

    Database database(String name, boolean withPrograms);

    /** Creates a database that only the downstream has, unless it is there, with the defaults of one of the upstream's. */
    Entry.Sql databaseLike(String name, String model);

    /** A statement that gives a database this default collation of the upstream's. */
    Entry.Sql collating(String database, String collation);

    /** The tables that the stream cannot carry, whether the filter takes them or not. */
    Map<TableName, Unreplicable> unreplicable();

    Entry.Sql view(TableName name);

    /** Whether the stream has the rows that foreign keys change. */
    boolean logsCascades();

    /** Whether the stream names the columns of its rows. */
    boolean logsColumnNames();

    /** Whether the stream leaves it to the downstream's definition to give rows their signs and character sets. */
    boolean logsBareRows();

    /** Whether a statement is waiting for one of these tables, which a snapshot holds. */
    boolean isAwaited(List<TableName> tables);

    /** Closes it at once, even if the link is dead. */
    void abort();
}
