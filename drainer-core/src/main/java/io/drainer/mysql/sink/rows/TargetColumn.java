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
import io.drainer.mysql.server.catalog.ExactMembers;
import java.time.YearMonth;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A place in the row images, bound to the downstream column that it is written to. Knows how its values read in SQL. */
final class TargetColumn {
    /** Those of a double. */
    private static final int EXACT_BITS = 53;

    private static final Pattern FIXED_DIGITS = Pattern.compile("(?:float|double)\\((\\d+),(\\d+)\\)");

    final int place;
    final ColumnDefinition definition;
    final String quotedName;
    /** See {@link PointUpdates}. */
    final boolean fitsPointUpdate;
    /** Null unless the column has one and the server cannot tell it from 0. See {@link UnnoticedChanges}. */
    final @Nullable BlankMember blank;

    /** Null if the logged values are written as they are. */
    final @Nullable Conversion conversion;

    private final ColumnType type;
    private final Flavour flavour;
    private final StringForm form;
    private final boolean converted;
    private final boolean vector;
    private final byte[] introducer;
    /** Those of a SET whose number the server knows only as a double, which cannot hold them all. */
    private final @Nullable String membersToCompare;

    private final double declaredRange;

    /** Ten to the power of D for a FLOAT(M,D) or a DOUBLE(M,D), and otherwise 0. */
    private final double stepsPerUnit;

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
        this.vector = StringForm.isVector(definition);
        this.blank = flavour.has(Trait.EXACT_NUMBERS)
                ? null
                : BlankMember.of(definition).orElse(null);
        boolean roundsSet = type == ColumnType.SET && !flavour.has(Trait.EXACT_NUMBERS);
        List<String> members = roundsSet ? ExactMembers.printed(definition) : List.of();
        this.membersToCompare = members.size() > EXACT_BITS ? String.join(",", members) : null;
        this.introducer = ("_" + requireNonNullElse(form.charset(), "binary")).getBytes(US_ASCII);
        Matcher digits = FIXED_DIGITS.matcher(definition.declaration());
        if (digits.lookingAt()) {
            int scale = Integer.parseInt(digits.group(2));
            this.declaredRange = Math.pow(10, Integer.parseInt(digits.group(1)) - scale) - Math.pow(10, -scale);
            this.stepsPerUnit = Math.pow(10, scale);
        } else {
            this.declaredRange = Double.POSITIVE_INFINITY;
            this.stepsPerUnit = 0;
        }
    }

    static List<TargetColumn> select(Collection<TargetColumn> columns, Predicate<TargetColumn> wanted) {
        return columns.stream().filter(wanted).toList();
    }

    String name() {
        return definition.name();
    }

    /** Whether two values that differ here differ for the server too. */
    boolean comparesExactly() {
        return definition.collation() == null && type != ColumnType.FLOAT && type != ColumnType.DOUBLE;
    }

    /**
     * Whether a plain write will not do, so that the row has to be read back. Strict mode refuses the error value of an ENUM
     * and a FLOAT rounded past its range, although a table can hold both. And without an error, it rounds to declared digits,
     * cuts off trailing white space that does not fit, and puts the next number or the present time in place of a NULL.
     */
    boolean defeatsStrictMode(Value value) {
        if (value instanceof Value.Real real) {
            return isPastDeclaredRange(real) || (stepsPerUnit > 0 && hasUndeclaredDigits(real.value()));
        }
        if (value instanceof Value.Bytes text) {
            return converted
                    ? mayLoseItsEnd(text.bytes())
                    : definition.form() == ColumnForm.UUID && looksReordered(text.bytes());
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

    /** Servers differ in the last bits of what they round, and those do not count. */
    private boolean hasUndeclaredDigits(double number) {
        double noise = 4 * Math.ulp(Math.abs(number) + 1) + (type == ColumnType.FLOAT ? Math.ulp((float) number) : 0);
        return Math.abs(Math.rint(number * stepsPerUnit) / stepsPerUnit - number) > noise;
    }

    /** Sizes in two character sets cannot be compared beforehand. Conversion makes at most four bytes of one. */
    private boolean mayLoseItsEnd(byte[] text) {
        return 4L * text.length > definition.size() && Byte.toUnsignedInt(text[text.length - 1]) <= ' ';
    }

    /** MariaDB keeps some UUIDs in another order, knows them by these two bytes, and reorders any other that has the like. */
    private static boolean looksReordered(byte[] uuid) {
        return uuid.length > 8 && (uuid[6] & -uuid[8] & 0x80) != 0;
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

    /** Whether a plain comparison of the column with this value would miss its row, or find others too. */
    boolean defeatsComparison(Value value) {
        return isWideSet(value) || isPastDeclaredRange(value) || isImpossibleDate(value);
    }

    /** In a join, MariaDB does not find a day such as 2023-02-31, although the table may hold it. */
    private boolean isImpossibleDate(Value value) {
        if (!(value instanceof Value.Temporal time) || type == ColumnType.TIME || !flavour.has(Trait.MARIADB_MODES)) {
            return false;
        }
        int month = Integer.parseInt(time.text(), 5, 7, 10);
        int day = Integer.parseInt(time.text(), 8, 10, 10);
        int year = Integer.parseInt(time.text(), 0, 4, 10);
        return year == 0 || month == 0 || day == 0 || !YearMonth.of(year, month).isValidDay(day);
    }

    /** A FLOAT(10,2) holds its largest value as 1E8, and the optimizer takes it that no row can. */
    private boolean isPastDeclaredRange(Value value) {
        return value instanceof Value.Real real && Math.abs(real.value()) > declaredRange;
    }

    /** The server compares a SET with a number as signed doubles, which lose the members past the 53rd. */
    private boolean isWideSet(Value value) {
        return type == ColumnType.SET && value instanceof Value.Unsigned members && members.bits() >>> EXACT_BITS != 0;
    }

    /** Appends a condition that holds for the values that an index on this column takes for this one. */
    void appendEqual(SqlText sql, Value value, Runnable operand) {
        if (membersToCompare != null) {
            sql.append(quotedName + "<=>MAKE_SET(");
            operand.run();
            sql.append("," + membersToCompare + ")");
            return;
        }
        // MySQL refuses to compare a VECTOR, even with NULL.
        sql.append(vector && form.charset() == null ? "CAST(" + quotedName + " AS BINARY)" : quotedName);
        sql.append(isPastDeclaredRange(value) ? "+0E0<=>" : "<=>");
        if (isWideSet(value)) {
            // The first half can use an index, and the second is exact.
            sql.append(((Value.Unsigned) value).bits()).append(" AND CAST(" + quotedName + " AS UNSIGNED)=");
        }
        appendComparable(sql, operand);
    }

    /** Appends an operand so that the server compares it with this column as its indexes do, and so can use them. */
    void appendComparable(SqlText sql, Runnable operand) {
        if (definition.collation() == null) {
            operand.run();
            return;
        }
        sql.append("CONVERT(");
        operand.run();
        // To MariaDB, utf8 can mean utf8mb4.
        String charset = flavour.has(Trait.MYSQL_PARSER) && "utf8".equals(definition.charset())
                ? "utf8mb3"
                : definition.charset();
        sql.append(" USING " + charset + ") COLLATE " + definition.collation());
    }

    /** Appends a condition that holds for this very value, and not for others that merely compare equal to it. */
    void appendIdentical(SqlText sql, Value value, Runnable operand) {
        if (holdsPrintedJson() && value != Value.NULL && flavour.has(Trait.JSON_EQUALS)) {
            // Text that the downstream has made, by an ALTER or for a generated column, is laid out in its own way.
            appendSameBytes(sql.append('('), operand);
            appendComparable(sql.append(" OR JSON_EQUALS(" + quotedName + ","), operand);
            sql.append("))");
            return;
        }
        appendEqual(sql, value, operand);
        if (value instanceof Value.Real real && real.value() == 0 && flavour.has(Trait.NEGATIVE_ZERO)) {
            boolean negative = Double.compare(real.value(), 0.0) < 0;
            sql.append(" AND (ATAN2(" + quotedName + ",-1)<0)=" + (negative ? 1 : 0));
        } else if (value != Value.NULL && (definition.collation() != null || type == ColumnType.JSON)) {
            // The binlog and a SELECT both drop the trailing spaces of a CHAR.
            appendSameBytes(sql.append(" AND "), operand);
        }
    }

    void appendSameBytes(SqlText sql, Runnable operand) {
        sql.append("CAST(").append(quotedName).append(" AS BINARY)=CAST(");
        appendComparable(sql, operand);
        sql.append(" AS BINARY)");
    }

    /** As {@link #appendIdentical}, and the value must also have lost nothing on its way into another character set. */
    void appendUnharmed(SqlText sql, Value value, Runnable operand) {
        appendIdentical(sql, value, operand);
        if (definition.form() == ColumnForm.UUID && value != Value.NULL) {
            appendSameBytes(sql.append(" AND "), operand);
        } else if (converted && value != Value.NULL) {
            sql.append(" AND CAST(CONVERT(" + quotedName + " USING " + form.charset() + ") AS BINARY)=CAST(");
            operand.run();
            sql.append(" AS BINARY)");
        }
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
