package io.drainer.mysql.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import io.drainer.mysql.server.SqlText;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A row of SHOW FULL COLUMNS, and its parts in words that are the same on MySQL and TiDB.
 *
 * @param collation empty unless it holds text
 * @param extra in upper case
 */
record ShownColumn(
        String name,
        String type,
        String collation,
        boolean nullable,
        @Nullable String defaultValue,
        String extra) {
    /** TiDB prints display widths that MySQL has given up, and leaves out the digits of a FLOAT that has no fraction. */
    private static final Pattern IDLE_DIGITS = Pattern.compile(
            "^(?:((?:tiny|small|medium|big)?int|year(?!\\(2\\)))\\(-?\\d+\\)|(float|double)\\(\\d+,0\\))");

    /** Such as MariaDB's on a compressed column. */
    private static final Pattern STORAGE_REMARK = Pattern.compile(" /\\*[^*]*\\*/$");

    private static final Pattern DECIMAL = Pattern.compile("decimal\\(\\d+,(\\d+)\\)");
    private static final Pattern NUMBER = Pattern.compile("[-+]?\\d*\\.?\\d+([eE][-+]?\\d{1,3})?");
    private static final Pattern TIME_WITH_FRACTION = Pattern.compile("([-\\d :]+)\\.(\\d+)");
    /** MySQL prints no more of a FLOAT. */
    private static final MathContext SIX_DIGITS = new MathContext(6, RoundingMode.HALF_EVEN);

    static ShownColumn read(ResultSet row) throws SQLException {
        return new ShownColumn(
                Strings.nullToEmpty(text(row, 1)),
                Strings.nullToEmpty(text(row, 2)),
                Strings.nullToEmpty(text(row, 3)),
                "YES".equals(text(row, 4)),
                inMySqlWords(text(row, 6)),
                Ascii.toUpperCase(Strings.nullToEmpty(text(row, 7))));
    }

    /** MariaDB prints {@code current_timestamp()}. */
    private static @Nullable String inMySqlWords(@Nullable String defaultValue) {
        return defaultValue != null && defaultValue.matches("current_timestamp\\(\\d?\\)")
                ? Ascii.toUpperCase(defaultValue).replace("()", "")
                : defaultValue;
    }

    /** Some of these fields are marked as binary, so the driver would have to guess their character set. */
    static @Nullable String text(ResultSet row, int field) throws SQLException {
        byte[] bytes = row.getBytes(field);
        return bytes == null ? null : new String(bytes, UTF_8);
    }

    /** How a key or a view names a column. TiDB keeps the letter case in which it was written there. */
    static String reference(String column) {
        return SqlText.quote(column.toLowerCase(Locale.ROOT));
    }

    /** A declaration, such as {@code int(11) unsigned}, without the digits that only one of the two products prints. */
    static String plainType(String declaration) {
        return IDLE_DIGITS
                .matcher(STORAGE_REMARK.matcher(declaration).replaceFirst(""))
                .replaceFirst("$1$2");
    }

    /** All but its collation and default. {@code declaration} stands for its type. */
    String line(String declaration) {
        return SqlText.quote(name) + " " + plainType(declaration)
                + (extra.contains("VIRTUAL GENERATED") ? " VIRTUAL" : "")
                + (extra.contains("STORED GENERATED") ? " STORED" : "")
                + (nullable ? "" : " NOT NULL")
                + (extra.contains("AUTO_INCREMENT") ? " AUTO_INCREMENT" : "")
                + (extra.contains("ON UPDATE") ? " ON UPDATE CURRENT_TIMESTAMP" : "");
    }

    boolean isGenerated() {
        return extra.contains("VIRTUAL GENERATED") || extra.contains("STORED GENERATED");
    }

    /** As MySQL shows it, a default is of no use if it is an expression, is binary, or has lost a character to a question mark. */
    boolean hasComparableDefault() {
        return defaultValue == null
                || defaultValue.matches("CURRENT_TIMESTAMP(\\(\\d\\))?")
                || !(extra.contains("DEFAULT_GENERATED")
                        || defaultValue.contains("?")
                        || defaultValue.startsWith("0x")
                        || type.matches("(var)?binary.*"));
    }

    /** MariaDB does not mark a default that is an expression, so only its looks tell. */
    boolean mayHaveExpressionAsDefault() {
        return defaultValue != null
                && !defaultValue.startsWith("CURRENT_TIMESTAMP")
                && (CharMatcher.anyOf("(`").matchesAnyOf(defaultValue) || type.matches("\\w*(text|blob).*"));
    }

    /** TiDB shows a default much as it was written, and MySQL as the column stores it. */
    String plainDefault() {
        if (defaultValue == null) {
            return "none";
        }
        String plain = defaultValue;
        Matcher time = TIME_WITH_FRACTION.matcher(plain);
        if (type.matches("(\\w*int|year|decimal|float|double)\\b.*")
                && NUMBER.matcher(plain).matches()) {
            plain = stored(new BigDecimal(plain)).stripTrailingZeros().toPlainString();
        } else if (type.matches("(datetime|timestamp|time)\\b.*") && time.matches()) {
            String fraction = CharMatcher.is('0').trimTrailingFrom(time.group(2));
            plain = time.group(1) + (fraction.isEmpty() ? "" : "." + fraction);
        } else if (type.startsWith("char")) {
            plain = CharMatcher.is(' ').trimTrailingFrom(plain);
        }
        return "'" + plain + "'";
    }

    private BigDecimal stored(BigDecimal number) {
        Matcher decimal = DECIMAL.matcher(type);
        if (decimal.lookingAt()) {
            return number.setScale(Integer.parseInt(decimal.group(1)), RoundingMode.HALF_UP);
        }
        return type.startsWith("float") && Float.isFinite(number.floatValue())
                ? new BigDecimal(number.floatValue(), SIX_DIGITS)
                : number;
    }
}
