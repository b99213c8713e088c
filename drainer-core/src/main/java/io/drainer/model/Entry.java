package io.drainer.model;

import com.google.common.collect.ImmutableSortedMap;
import io.drainer.checkpoint.Position;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One item of a change stream. A stream is a sequence of units, each applied whole or not at all:
 *
 * <pre>
 * unit = Begin Sql* Rows* (Prepared | Resolved)? Commit
 *      | Advance
 *      | Bind
 * </pre>
 *
 * On MariaDB, what a CREATE TABLE ... SELECT writes to other tables that cannot roll back precedes its Sql.
 * A Bookmark may stand anywhere before the last entry of a unit. A transaction that the filters leave empty keeps its Begin and Commit, so that the position moves over it.
 */
public sealed interface Entry {
    /** Whether a unit ends with this entry. */
    default boolean endsUnit() {
        return this instanceof Commit || this instanceof Advance || this instanceof Bind;
    }

    record Begin(TransactionId id) implements Entry {}

    /**
     * Changes to one table, in order.
     *
     * @param cascades whether foreign keys acted upstream without their effects being logged, so that the downstream
     *     has to repeat them
     */
    record Rows(TableLayout table, boolean cascades, List<RowChange> changes) implements Entry {}

    /**
     * A statement that the upstream logged as text. Past the filters, it is always DDL to be run.
     *
     * @param text in the character set that the session's {@code character_set_client} names, or else UTF-8
     * @param database the default database, or empty
     * @param session the variables to run it under: each name with its value as an SQL literal
     */
    record Sql(Value.Bytes text, String database, Map<String, String> session) implements Entry {
        public Sql {
            session = ImmutableSortedMap.copyOf(session);
        }

        /** The statement with another default database. */
        public Sql in(String otherDatabase) {
            return new Sql(text, otherDatabase, session);
        }

        /** The statement with one more session variable, whose value is an SQL literal. */
        public Sql withSetting(String name, String literal) {
            Map<String, String> changed = new HashMap<>(session);
            changed.put(name, literal);
            return new Sql(text, database, changed);
        }
    }

    /** This transaction is the prepare of an XA transaction. Its rows come with the one that commits it. */
    record Prepared(String xid) implements Entry {}

    /** This transaction commits or rolls back a prepared one. */
    record Resolved(String xid) implements Entry {}

    record Commit() implements Entry {}

    /** The position moves with no transaction: a heartbeat, or a new binlog file. */
    record Advance(Position position) implements Entry {}

    /** What follows comes from this upstream, which has been checked to continue the position. */
    record Bind(String upstreamId) implements Entry {}

    /** For a source that cannot seek by position: where to read on after this unit, in its own terms. */
    record Bookmark(String place) implements Entry {}
}
