package io.drainer.mysql.sink.rows;

import io.drainer.model.Column;
import io.drainer.model.ColumnType;
import io.drainer.model.Value;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.mysql.json.ParsedJson;
import io.drainer.mysql.json.PatchedText;
import io.drainer.mysql.json.PrintedJson;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Turns one column's values from the form in which they were logged into the form that the downstream's column holds. */
sealed interface Conversion {
    /** The fewest bytes that a server gives as the size of a LONGTEXT. */
    long LONGTEXT_BYTES = 0xFFFF_FFFCL;

    /**
     * Returns the value itself if it needs no change.
     *
     * @param former what the column held before an update, already converted; otherwise absent
     */
    Value apply(Value value, Value former);

    /**
     * Null if the values can be written as they are.
     *
     * @param charset that of the source's text, if it is known
     * @param mayBeJson see {@link ColumnMatcher}
     */
    static @Nullable Conversion of(
            Column source,
            @Nullable String charset,
            ColumnDefinition target,
            Flavour flavour,
            Predicate<Column> mayBeJson) {
        if (source.type() == ColumnType.JSON) {
            boolean takesText = isLongText(target.type(), target.size()) && "utf8mb4".equals(target.charset());
            return takesText && !flavour.has(Trait.JSON_TYPE) ? new JsonToText() : null;
        } else if (target.type() == ColumnType.JSON) {
            // For a bare column, the proof of the table's shape has shown that it is JSON.
            boolean isJson = isLongText(source.type(), source.size())
                    && (source.bare() || ("utf8mb4".equals(charset) && mayBeJson.test(source)));
            return isJson ? new TextToJson() : null;
        } else if (!source.bare() || !target.unsigned()) {
            return null;
        }
        return switch (source.type()) {
            case TINYINT -> new ToUnsigned(0xFF);
            case SMALLINT -> new ToUnsigned(0xFFFF);
            case MEDIUMINT -> new ToUnsigned(0xFF_FFFF);
            case INT -> new ToUnsigned(0xFFFF_FFFFL);
            case BIGINT -> new ToUnsigned(-1);
            default -> null;
        };
    }

    private static boolean isLongText(@Nullable ColumnType type, long size) {
        return type == ColumnType.BLOB && size >= LONGTEXT_BYTES;
    }

    /**
     * In a {@linkplain Column#bare bare} row, the upper half of an unsigned column's range comes as negative numbers. The
     * others may stay as they are: every row has them in that form, so equal keys stay equal.
     *
     * @param mask the bits of the logged type, which may be narrower than the downstream's
     */
    record ToUnsigned(long mask) implements Conversion {
        @Override
        public Value apply(Value value, Value former) {
            return value instanceof Value.Signed logged && logged.value() < 0
                    ? new Value.Unsigned(logged.value() & mask)
                    : value;
        }
    }

    /** MySQL's JSON into MariaDB's. A partial update of a document that was not logged stays one, for {@link RowSql}. */
    record JsonToText() implements Conversion {
        @Override
        public Value apply(Value value, Value former) {
            if (value instanceof Value.JsonPatch patch && former instanceof Value.Bytes text) {
                return PatchedText.of(text.bytes(), patch);
            }
            return value instanceof Value.Json json ? PrintedJson.verbatim(json) : value;
        }
    }

    /** MariaDB's JSON into a column that the user has made a real JSON. */
    record TextToJson() implements Conversion {
        @Override
        public Value apply(Value value, Value former) {
            return value instanceof Value.Bytes text ? ParsedJson.of(text.bytes()) : value;
        }
    }
}
