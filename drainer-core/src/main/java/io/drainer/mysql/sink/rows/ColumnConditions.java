package io.drainer.mysql.sink.rows;

import static java.util.Objects.requireNonNull;

import io.drainer.model.ColumnType;
import io.drainer.model.Value;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.ColumnForm;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.ExactMembers;
import java.time.YearMonth;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The conditions that compare one downstream column with a logged value. */
final class ColumnConditions {
    /** Those of a double. */
    private static final int EXACT_BITS = 53;

    private final ColumnDefinition definition;
    private final String quotedName;
    private final ColumnType type;
    private final Flavour flavour;
    private final StringForm form;
    private final boolean converted;
    private final boolean printedJson;
    private final boolean vector;
    private final boolean missesImpossibleDates;
    private final DeclaredDigits digits;
    private final @Nullable String charset;
    /** Those of a SET whose number the server knows only as a double, which cannot hold them all. */
    private final @Nullable String membersToCompare;

    /**
     * @param converted whether the values are text in another character set than the column's
     * @param printedJson see {@link TargetColumn#holdsPrintedJson}
     */
    ColumnConditions(
            ColumnDefinition definition, Flavour flavour, StringForm form, boolean converted, boolean printedJson) {
        this.definition = definition;
        this.quotedName = SqlText.quote(definition.name());
        this.type = requireNonNull(definition.type());
        this.flavour = flavour;
        this.form = form;
        this.converted = converted;
        this.printedJson = printedJson;
        this.vector = StringForm.isVector(definition);
        this.missesImpossibleDates = type != ColumnType.TIME && flavour.has(Trait.MARIADB_MODES);
        this.digits = DeclaredDigits.of(definition);
        // To MariaDB, utf8 can mean utf8mb4.
        this.charset = flavour.has(Trait.MYSQL_PARSER) && "utf8".equals(definition.charset())
                ? "utf8mb3"
                : definition.charset();
        boolean roundsSet = type == ColumnType.SET && !flavour.has(Trait.EXACT_NUMBERS);
        List<String> members = roundsSet ? ExactMembers.printed(definition) : List.of();
        this.membersToCompare = members.size() > EXACT_BITS ? String.join(",", members) : null;
    }

    /** Whether two values that differ here differ for the server too. */
    boolean comparesExactly() {
        return definition.collation() == null && type != ColumnType.FLOAT && type != ColumnType.DOUBLE;
    }

    /** Whether a plain comparison of the column with this value would miss its row, or find others too. */
    boolean defeatsComparison(Value value) {
        return isWideSet(value) || digits.isPastRange(value) || isImpossibleDate(value);
    }

    /** In a join, MariaDB does not find a day such as 2023-02-31, although the table may hold it. */
    private boolean isImpossibleDate(Value value) {
        if (!missesImpossibleDates || !(value instanceof Value.Temporal time)) {
            return false;
        }
        int month = Integer.parseInt(time.text(), 5, 7, 10);
        int day = Integer.parseInt(time.text(), 8, 10, 10);
        int year = Integer.parseInt(time.text(), 0, 4, 10);
        return year == 0 || month == 0 || day == 0 || !YearMonth.of(year, month).isValidDay(day);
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
        sql.append(digits.isPastRange(value) ? "+0E0<=>" : "<=>");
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
        sql.append(" USING " + charset + ") COLLATE " + definition.collation());
    }

    /** Appends a condition that holds for this very value, and not for others that merely compare equal to it. */
    void appendIdentical(SqlText sql, Value value, Runnable operand) {
        if (printedJson && value != Value.NULL && flavour.has(Trait.JSON_EQUALS)) {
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
}
