package io.drainer.model.statement;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import io.drainer.model.Entry;
import java.util.HexFormat;
import java.util.Optional;

/**
 * A fact that travels with a statement to the downstream. It stands among the session's settings in the form of a user
 * variable, so that it is harmless to a reader that sets it.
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
    /** The upstream's {@code lower_case_table_names}. */
    CASE_RULE,
    /** The upstream did not log it as atomic DDL. So it concerned a table outside InnoDB, or it found nothing to do. */
    NOT_ATOMIC;

    public Entry.Sql on(Entry.Sql sql, String value) {
        return sql.withSetting(variable(), "x'" + HexFormat.of().formatHex(value.getBytes(UTF_8)) + "'");
    }

    public Optional<String> of(Entry.Sql sql) {
        return Optional.ofNullable(sql.session().get(variable()))
                .map(literal -> new String(HexFormat.of().parseHex(literal, 2, literal.length() - 1), UTF_8));
    }

    private String variable() {
        return "@drainer_" + Ascii.toLowerCase(name());
    }
}
