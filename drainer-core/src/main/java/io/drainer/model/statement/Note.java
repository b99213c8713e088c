package io.drainer.model.statement;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import io.drainer.model.Entry;
import java.util.HexFormat;
import java.util.Optional;

/**
 * A fact that travels with a statement to the downstream. It stands among the session's settings in the form of a user
 * variable, so that it is harmless to a reader that sets it. Relay logs and Kafka topics hold notes, so their names and forms must stay.
 */
public enum Note {
    /** A routed CREATE TABLE takes its default character set from this database, and not from the one that it names. */
    DEFAULTS_FROM,
    /** The collation that a CREATE TABLE inherited from a database whose creation the node may not have seen. */
    INHERITED_COLLATION,
    /** The ENGINE of a CREATE TABLE was the session's default, and has been spelt out for it. */
    IMPLIED_ENGINE,
    /** A route or an event filter may have given the table other rows downstream than it has upstream. */
    OTHER_ROWS,
    /** The tables that it renames to a name whose deletes or updates a publisher's filter treats otherwise. */
    REFILTERED,
    /** The upstream's {@code lower_case_table_names}. */
    CASE_RULE,
    /**
     * The upstream did not log it as atomic DDL. So it concerned a table outside InnoDB, or it found nothing to do. The binlogs
     * of MySQL 5.7 and MariaDB do not tell, so their statements have it only where it matters and is likely.
     */
    NOT_ATOMIC,
    /** The statement has yet to be filtered. 1 if the upstream's foreign keys change rows without logging them, or else 0. */
    DEFERRED,
    /** The words that the server wrote are in the client's character set already, and must not be converted again. */
    HEAD_CONVERTED,
    /** The statement was moved into another transaction. Errors and skips know it by this position, which is its own. */
    OWN_POSITION,
    /** The version of the server that logged or printed it, whose grammar it is in. */
    WRITER,
    /** The modes under which the upstream read its text were not logged, and its global ones stand in. */
    MODES_ASSUMED,
    /**
     * The statement renames or converts these tables, which by now have no foreign keys upstream and may never have had any:
     * their first engine may have ignored them. Each has the name that it had before the statement, and NUL separates them.
     */
    WITHOUT_KEYS;

    public Entry.Sql on(Entry.Sql sql, String value) {
        return sql.withSetting(
                variable(), isNumber() ? value : "x'" + HexFormat.of().formatHex(value.getBytes(UTF_8)) + "'");
    }

    public Optional<String> of(Entry.Sql sql) {
        return Optional.ofNullable(sql.session().get(variable()))
                .map(literal -> isNumber()
                        ? literal
                        : new String(HexFormat.of().parseHex(literal, 2, literal.length() - 1), UTF_8));
    }

    public Entry.Sql removedFrom(Entry.Sql sql) {
        return new Entry.Sql(
                sql.text(), sql.database(), Maps.filterKeys(sql.session(), name -> !name.equals(variable())));
    }

    /** The others are stored as hexadecimal strings. */
    private boolean isNumber() {
        return this == DEFERRED || this == HEAD_CONVERTED;
    }

    private String variable() {
        return "@drainer_" + Ascii.toLowerCase(name());
    }
}
