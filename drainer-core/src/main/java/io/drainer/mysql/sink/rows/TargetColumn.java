package io.drainer.mysql.sink.rows;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.model.ColumnType;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.ColumnForm;
import io.drainer.mysql.json.JsonSql;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A place in the row images, bound to the downstream column that it is written to. Knows how its values read in SQL. */
final class TargetColumn {
    final int place;
    final ColumnDefinition definition;
    final String quotedName;
    /** See {@link PointUpdates}. */
    final boolean fitsPointUpdate;
    /** Null unless the column has one and the server cannot tell it from 0. See {@link UnnoticedChanges}. */
    final @Nullable BlankMember blank;

    /** Null if the logged values are written as they are. */
    final @Nullable Conversion conversion;

    final ColumnConditions conditions;

    private final ColumnType type;
    private final Flavour flavour;
    private final StringForm form;
    private final boolean converted;
    private final byte[] introducer;
    private final DeclaredDigits digits;

    /** {@code converted} says that the values are text in another character set than the column's. */
    TargetColumn(
            int place,
            ColumnDefinition definition,
            Flavour flavour,
            StringForm form,
            boolean converted,
            boolean fitsPointUpdate,
            @Nullable Conversion conversion) {
        this.conversion = conversion;
        this.place = place;
        this.definition = definition;
        this.quotedName = SqlText.quote(definition.name());
        this.type = requireNonNull(definition.type());
        this.flavour = flavour;
        this.form = form;
        this.converted = converted;
        this.fitsPointUpdate = fitsPointUpdate;
        this.blank = flavour.has(Trait.EXACT_NUMBERS)
                ? null
                : BlankMember.of(definition).orElse(null);
        this.introducer = ("_" + requireNonNullElse(form.charset(), "binary")).getBytes(US_ASCII);
        this.digits = DeclaredDigits.of(definition);
        this.conditions = new ColumnConditions(definition, flavour, form, converted, holdsPrintedJson());
    }

    static List<TargetColumn> select(Collection<TargetColumn> columns, Predicate<TargetColumn> wanted) {
        return columns.stream().filter(wanted).toList();
    }

    String name() {
        return definition.name();
    }

    /**
     * Whether a plain write will not do, so that the row has to be read back. Strict mode refuses the error value of an ENUM
     * and a FLOAT rounded past its range, although a table can hold both. And without an error, it rounds to declared digits,
     * cuts off trailing white space that does not fit, and puts the next number or the present time in place of a NULL.
     */
    boolean defeatsStrictMode(Value value) {
        if (value instanceof Value.Real real) {
            return digits.isPastRange(real) || digits.wouldRound(real.value());
        }
        if (value instanceof Value.Bytes text) {
            return converted ? mayLoseItsEnd(text.bytes()) : mayReorder(text);
        }
        if (value instanceof Value.Unsigned index) {
            return type == ColumnType.ENUM && index.bits() == 0;
        }
        return value == Value.NULL
                && (definition.autoIncrement()
                        || (type == ColumnType.TIMESTAMP
                                && !definition.nullable()
                                && flavour.has(Trait.NULL_TIMESTAMP_IS_NOW)));
    }

    /** Sizes in two character sets cannot be compared beforehand. Conversion makes at most four bytes of one. */
    private boolean mayLoseItsEnd(byte[] text) {
        return 4L * text.length > definition.size() && Byte.toUnsignedInt(text[text.length - 1]) <= ' ';
    }

    /**
     * MariaDB stores some UUIDs in another order, and knows them again by these two bytes. A UUID that looks like that to begin
     * with may be read back reordered.
     */
    boolean mayReorder(Value value) {
        return definition.form() == ColumnForm.UUID
                && value instanceof Value.Bytes uuid
                && uuid.bytes().length > 8
                && (uuid.bytes()[6] & -uuid.bytes()[8] & 0x80) != 0;
    }

    /** Whether the column has the text of documents that the upstream keeps as JSON. */
    boolean holdsPrintedJson() {
        return conversion instanceof Conversion.JsonToText;
    }

    /** Whether the session's time zone decides how the value is read. */
    boolean isInstant(Value value) {
        return type == ColumnType.TIMESTAMP
                && value instanceof Value.Temporal time
                && !time.text().startsWith("0000");
    }

    /** Returns how many temporary tables the server needs for it. See {@link JsonSql}. */
    @CanIgnoreReturnValue
    int appendValue(SqlText sql, Value value) {
        if (value instanceof Value.Signed signed) {
            sql.append(signed.value());
        } else if (value instanceof Value.Bytes bytes) {
            sql.append(introducer).appendQuoted(form.recode(padded(bytes.bytes())));
        } else if (value instanceof Value.Unsigned unsigned) {
            sql.append(Long.toUnsignedString(unsigned.bits()));
        } else if (value instanceof Value.Temporal temporal) {
            sql.append(type == ColumnType.TIME ? "TIME" : "")
                    .appendQuoted(temporal.text().getBytes(US_ASCII));
        } else if (value instanceof Value.Decimal decimal) {
            sql.append(decimal.text());
        } else if (value instanceof Value.Real real) {
            // Without an exponent the server would read a DECIMAL.
            String digits = Double.toString(real.value());
            sql.append(digits).append(digits.indexOf('E') < 0 ? "E0" : "");
        } else if (value instanceof Value.Json json) {
            return JsonSql.append(sql, json, flavour);
        } else if (value instanceof Value.JsonPatch patch) {
            return JsonSql.appendPatch(sql, quotedName, patch, flavour);
        } else {
            checkArgument(value == Value.NULL, "an absent value has no SQL");
            sql.append("NULL");
        }
        return 0;
    }

    /** The binlog drops the trailing zero bytes of a BINARY, but comparisons count them. */
    private byte[] padded(byte[] bytes) {
        boolean isShort = type == ColumnType.CHAR && definition.charset() == null && bytes.length < definition.size();
        return isShort ? Arrays.copyOf(bytes, (int) definition.size()) : bytes;
    }

    /** The stored value, in a form that the session's time zone does not change. */
    String inAnyZone() {
        return type == ColumnType.TIMESTAMP ? "UNIX_TIMESTAMP(" + quotedName + ")" : quotedName;
    }

    /** Reads this column's value back from a derived table, where numbers of mixed sign have become DECIMALs. */
    String fromDerived(String reference) {
        // MySQL 5.7 refuses to look up the larger of them in an index.
        boolean isWide = type == ColumnType.BIGINT && definition.unsigned() && !flavour.has(Trait.ROW_CONSTRUCTORS);
        return isWide || type == ColumnType.SET || type == ColumnType.BIT || type == ColumnType.ENUM
                ? "CAST(" + reference + " AS UNSIGNED)"
                : reference;
    }

    /** The bytes to put in a user variable. */
    Value.Bytes forVariable(Value.Bytes value) {
        byte[] sent = form.recode(value.bytes());
        // CONVERT would give NULL, with only a warning.
        if (!form.isWellFormed(sent)) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "a long value of the text column %s is not UTF-8".formatted(name()),
                    "mend the value upstream; unless a copy met it, pass over the transaction with 'drainer skip' and apply its changes by hand");
        }
        return new Value.Bytes(sent);
    }

    /** Reads this column's value back from a binary user variable. */
    String fromVariable(String variable) {
        return form.charset() == null ? variable : "CONVERT(" + variable + " USING " + form.charset() + ")";
    }

    /** The value as a person would type it, for a message. */
    String describe(Value value) {
        if (value instanceof Value.Bytes bytes) {
            byte[] start = Arrays.copyOf(bytes.bytes(), Math.min(bytes.bytes().length, 100));
            String text = new String(start, UTF_8);
            boolean readable = definition.charset() != null
                    && text.chars().noneMatch(each -> each == 0xFFFD || Character.isISOControl(each));
            return (readable ? "'" + text + "'" : new Value.Bytes(start).toString())
                    + (start.length < bytes.bytes().length ? "..." : "");
        }
        if (value instanceof Value.Json) {
            return "(JSON)";
        }
        SqlText sql = new SqlText();
        appendValue(sql, value);
        return sql.toString();
    }
}
