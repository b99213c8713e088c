package io.drainer.model.table;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.drainer.model.Column;
import io.drainer.model.ColumnType;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A column of a real table. {@code size} and {@code scale} mean what they do in {@link Column}.
 *
 * @param declaration its type as the server prints it, such as {@code enum('a','b')}
 * @param type as the binlog has it, so CHAR for a UUID; null for a type that we do not know
 * @param charset null unless the column holds text; so is {@code collation}
 * @param virtual whether it is generated and not stored
 * @param autoUpdated whether it has ON UPDATE CURRENT_TIMESTAMP
 */
public record ColumnDefinition(
        String name,
        String declaration,
        @Nullable ColumnType type,
        boolean unsigned,
        long size,
        int scale,
        @Nullable String charset,
        @Nullable String collation,
        boolean nullable,
        boolean generated,
        boolean virtual,
        boolean autoIncrement,
        boolean autoUpdated,
        ColumnForm form) {
    /** A column of a type that MySQL has. */
    public ColumnDefinition(
            String name,
            String declaration,
            @Nullable ColumnType type,
            boolean unsigned,
            long size,
            int scale,
            @Nullable String charset,
            @Nullable String collation,
            boolean nullable,
            boolean generated,
            boolean virtual,
            boolean autoIncrement,
            boolean autoUpdated) {
        this(
                name,
                declaration,
                type,
                unsigned,
                size,
                scale,
                charset,
                collation,
                nullable,
                generated,
                virtual,
                autoIncrement,
                autoUpdated,
                ColumnForm.PLAIN);
    }

    /** Whether MariaDB stores and logs its values packed. A query gives them plain. */
    public boolean compressed() {
        return declaration.endsWith(" COMPRESSED*/");
    }

    /** Whether this ENUM or SET has each member of another of its kind, under the same number. */
    public boolean keepsMembersOf(ColumnDefinition original) {
        return keepsMembers(declaration, original.declaration);
    }

    /** A list that goes on has a comma where the original has its closing parenthesis. */
    static boolean keepsMembers(String declaration, String original) {
        return declaration.equals(original)
                || declaration.startsWith(original.substring(0, original.length() - 1) + ",");
    }

    /**
     * As a row event describes it. Its type must be known.
     *
     * @param named whether the log has the names of columns
     * @param charsets the character set of each collation, by its id
     */
    public Column asLogged(boolean named, Map<Integer, String> charsets) {
        return new Column(named ? name : null, requireNonNull(type), unsigned, size, scale, collationId(charsets));
    }

    /** Any collation of a character set will do, and the one with the lowest id is known to the most servers. */
    private int collationId(Map<Integer, String> charsets) {
        if (charset == null) {
            return type == ColumnType.CHAR || type == ColumnType.VARCHAR || type == ColumnType.BLOB
                    ? Column.BINARY_COLLATION
                    : 0;
        }
        return Maps.filterValues(charsets, charset::equals).keySet().stream()
                .min(Integer::compare)
                .orElse(0);
    }

    public ColumnDefinition withDeclaration(String exact) {
        return with(exact, form);
    }

    public ColumnDefinition withForm(ColumnForm other) {
        return with(declaration, other);
    }

    private ColumnDefinition with(String newDeclaration, ColumnForm newForm) {
        return new ColumnDefinition(
                name,
                newDeclaration,
                type,
                unsigned,
                size,
                scale,
                charset,
                collation,
                nullable,
                generated,
                virtual,
                autoIncrement,
                autoUpdated,
                newForm);
    }
}
