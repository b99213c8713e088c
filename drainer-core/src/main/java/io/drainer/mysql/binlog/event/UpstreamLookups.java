package io.drainer.mysql.binlog.event;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.TransactionId;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** What an {@link Assembler} now and then has to ask the upstream, beside the stream. */
public interface UpstreamLookups {
    /** The offset of the upstream's system time zone at this Unix time, such as {@code +05:30}. */
    String systemZoneAt(long seconds);

    /** The upstream's system time zone, as {@link SessionZone#identify} names it. Empty if its offset never changes. */
    default Optional<String> systemZoneName() {
        return Optional.empty();
    }

    /** The global variables that give DDL its meaning, and that are not logged beside it. */
    default Map<String, String> globals() {
        return Map.of();
    }

    /** A table as it is now, which may be later than the stream. */
    record PresentTable(String engine, String collation, String databaseCollation) {}

    default Optional<PresentTable> table(TableName name) {
        return Optional.empty();
    }

    /** What SHOW CREATE TABLE prints now. */
    default Optional<String> definition(TableName name) {
        return Optional.empty();
    }

    /** The XA transaction that had this XID and awaited its outcome at a position, if the binlog still has it. */
    default Optional<TransactionId> findPrepared(String xid, Position at) {
        return Optional.empty();
    }

    /** Hands over, once more, the events of a transaction that follow its GTID event. */
    void fetchAgain(TransactionId transaction, Consumer<Event> events);
}
