package io.drainer.model.table;

import io.drainer.model.ColumnType;

/**
 * What gives the bits of a column's values their meaning, beyond the type that a row event shows: an integer's sign, the
 * character set of text, or a type that is logged as another, as MariaDB's UUID is as BINARY(16).
 *
 * @param words such as "unsigned" or "text in latin1"; empty where the type says all
 */
public record Encoding(String words) {
    public static final Encoding NONE = new Encoding("");

    private static final Encoding JSON = new Encoding("JSON");
    private static final Encoding UTF8MB4 = new Encoding("text in utf8mb4");
    private static final Encoding JSON_TEXT = new Encoding("JSON as text in utf8mb4");

    public static Encoding of(ColumnDefinition column) {
        ColumnType type = column.type();
        if (column.form().isPrintedBinary()) {
            return new Encoding(column.form().name());
        } else if (type == null) {
            return NONE;
        }
        return switch (type) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT -> new Encoding(column.unsigned() ? "unsigned" : "signed");
            case CHAR, VARCHAR, BLOB ->
                column.form() == ColumnForm.JSON_TEXT && "utf8mb4".equals(column.charset())
                        ? JSON_TEXT
                        : new Encoding(column.charset() == null ? "binary" : "text in " + column.charset());
            case JSON -> JSON;
            default -> NONE;
        };
    }

    /** Whether values that were logged under the source's encoding keep their meaning under this one. */
    boolean reads(Encoding source) {
        // An event says that its values are JSON, so the downstream's definition does not have to.
        return equals(source)
                || equals(NONE)
                || source.equals(NONE)
                || source.equals(JSON)
                || (source.equals(JSON_TEXT) && (equals(JSON) || equals(UTF8MB4)))
                || (source.equals(UTF8MB4) && equals(JSON_TEXT));
    }
}
