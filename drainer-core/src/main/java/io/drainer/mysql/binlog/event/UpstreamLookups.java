package io.drainer.mysql.binlog.event;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.TransactionId;
import io.drainer.model.table.Engine;
import io.drainer.mysql.server.catalog.Collation;
import io.drainer.mysql.server.catalog.TableFacts;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** What an {@link Assembler} now and then has to ask the upstream, beside the stream. */
public interface UpstreamLookups {
    /** The global variables that give DDL its meaning, and that are not logged beside it. */
    List<String> GLOBALS = List.of(
            "lower_case_table_names",
            "default_storage_engine",
            "div_precision_increment",
            "default_week_format",
            "explicit_defaults_for_timestamp",
            "enforce_storage_engine",
            "old_mode",
            "sql_mode");

    /** The values of the {@link #GLOBALS}. */
    Map<String, String> globals();

    /** The collation that has this number there. */
    Optional<Collation> collation(int id);

    /** Whether tables can be created with this storage engine. */
    boolean hasEngine(Engine engine);

    /** The offset of the upstream's system time zone at this Unix time, such as {@code +05:30}. */
    String systemZoneAt(long seconds);

    /** The upstream's system time zone, as {@link SessionZone#identify} names it. Empty if its offset never changes. */
    Optional<String> systemZoneName();

    /** A table as it is now, which may be later than the stream. */
    Optional<TableFacts.Storage> table(TableName name);

    /** What SHOW CREATE TABLE prints now. */
    Optional<String> definition(TableName name);

    /** The Unix time at which the table that has this name now was created or rebuilt. On MariaDB's InnoDB, or renamed. */
    Optional<Long> createdAt(TableName name);

    /**
     * XA transactions that awaited their outcome at a position, by XID. The search ends with the binlog file that names this
     * XID, so the result has that transaction if the binlog still does, and others by the way.
     */
    Map<String, TransactionId> findPrepared(String xid, Position at);

    /** The length of the transaction that starts here, for a server that does not log it. Empty if it was cut short. */
    OptionalLong lengthAt(BinlogOffset start);

    /** Hands over, once more, the events of a transaction that follow its GTID event. */
    void fetchAgain(TransactionId transaction, Consumer<Event> events);

    /**
     * Fetches transactions ahead of their use, with as few connections as it can. It leaves out those that it cannot get, and
     * does not fail for them: they may never be needed, and {@link #fetchAgain} says what is wrong with one that is.
     *
     * @param transactions with positions of one kind
     */
    void fetchTogether(Collection<TransactionId> transactions, Keeper keeper);

    /** Takes what {@link #fetchTogether} finds. */
    interface Keeper {
        boolean hasRoom();

        /** The most {@link Event#bytesInMemory} that it takes for one transaction. */
        int maxBytesEach();

        /** The events are those that follow the GTID event. */
        void keep(TransactionId transaction, List<Event> events);
    }
}
