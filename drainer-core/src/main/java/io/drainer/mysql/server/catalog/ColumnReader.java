package io.drainer.mysql.server.catalog;

import com.google.common.base.Enums;
import com.google.common.base.Strings;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import io.drainer.model.ColumnType;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.ColumnForm;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a row of information_schema.columns, in which the {@link #fields} follow the schema and the table. */
final class ColumnReader {
    static final String OLD_TIME_MARK = "/* mariadb-5.3 */";

    /** In a member of an ENUM or a SET, TiDB escapes a zero byte and a line's end as MySQL does, but not a backslash. */
    private static final Pattern BARE_BACKSLASH = Pattern.compile("\\\\(?![0nr])");
    /** Thousands of tables have few distinct types, collations and names of columns. */
    private static final Interner<String> TEXTS = Interners.newWeakInterner();

    private ColumnReader() {}

    static String fields(Flavour flavour) {
        // The limit of a TEXT is in bytes, and TiDB multiplies it by the bytes of a character all the same.
        String size = flavour.has(Trait.MYSQL_CATALOG)
                ? "character_octet_length"
                : "IF(data_type LIKE '%text', character_maximum_length, character_octet_length)";
        return "column_name, column_type, data_type, " + size + ", numeric_precision, numeric_scale,"
                + " datetime_precision, character_set_name, collation_name, is_nullable, extra";
    }

    static ColumnDefinition read(ResultSet row, Flavour flavour) throws SQLException {
        String printed = row.getString(4);
        String declaration = TEXTS.intern(
                flavour.has(Trait.MYSQL_CATALOG)
                        ? printed
                        : BARE_BACKSLASH.matcher(printed).replaceAll("$0$0"));
        String dataType = row.getString(5).toLowerCase(Locale.ROOT);
        // MariaDB logs a VECTOR as VARBINARY.
        ColumnType type =
                dataType.equals("vector") && flavour.has(Trait.MARIADB_GRAMMAR) ? ColumnType.VARCHAR : typeOf(dataType);
        ColumnForm form = formOf(dataType, declaration);
        boolean string = type == ColumnType.CHAR || type == ColumnType.VARCHAR || type == ColumnType.BLOB;
        String charset = row.getString(10);
        boolean text = string && charset != null && !charset.equals("binary");
        long size = switch (form) {
            case UUID, INET6 -> 16;
            case INET4 -> 4;
            case PLAIN, JSON_TEXT, OLD_TIME ->
                string ? row.getLong(6) : type == ColumnType.DECIMAL || type == ColumnType.BIT ? row.getLong(7) : 0;
        };
        String extra = Strings.nullToEmpty(row.getString(13)).toUpperCase(Locale.ROOT);
        return new ColumnDefinition(
                TEXTS.intern(row.getString(3)),
                declaration,
                type,
                type != ColumnType.ENUM && type != ColumnType.SET && declaration.contains("unsigned"),
                size,
                row.getInt(type == ColumnType.DECIMAL ? 8 : 9),
                text ? TEXTS.intern(charsetName(charset)) : null,
                text
                        ? TEXTS.intern(
                                flavour.has(Trait.MYSQL_CATALOG) ? collationName(row.getString(11)) : row.getString(11))
                        : null,
                row.getString(12).equals("YES"),
                extra.contains("VIRTUAL GENERATED") || extra.contains("STORED GENERATED"),
                extra.contains("VIRTUAL GENERATED"),
                extra.contains("AUTO_INCREMENT"),
                extra.contains("ON UPDATE"),
                form);
    }

    /** Servers differ in which of its two names they give to utf8mb3. */
    static String charsetName(String name) {
        return name.equals("utf8mb3") ? "utf8" : name;
    }

    /** The name that newer servers give to a collation of utf8mb3. The older ones take it too. */
    static String collationName(String name) {
        return name.startsWith("utf8_") ? "utf8mb3" + name.substring("utf8".length()) : name;
    }

    /** Whether a LONGTEXT is JSON does not show in this row. */
    private static ColumnForm formOf(String dataType, String declaration) {
        return switch (dataType) {
            case "uuid" -> ColumnForm.UUID;
            case "inet4" -> ColumnForm.INET4;
            case "inet6" -> ColumnForm.INET6;
            default -> declaration.endsWith(OLD_TIME_MARK) ? ColumnForm.OLD_TIME : ColumnForm.PLAIN;
        };
    }

    private static @Nullable ColumnType typeOf(String dataType) {
        return switch (dataType) {
            case "binary", "uuid", "inet4", "inet6" -> ColumnType.CHAR;
            case "varbinary" -> ColumnType.VARCHAR;
            case "tinyblob", "mediumblob", "longblob", "tinytext", "text", "mediumtext", "longtext", "vector" ->
                ColumnType.BLOB;
            case "point", "linestring", "polygon", "geomcollection" -> ColumnType.GEOMETRY;
            case "multipoint", "multilinestring", "multipolygon", "geometrycollection" -> ColumnType.GEOMETRY;
            // The other types that we know have the server's names.
            default ->
                Enums.getIfPresent(ColumnType.class, dataType.toUpperCase(Locale.ROOT))
                        .orNull();
        };
    }
}
