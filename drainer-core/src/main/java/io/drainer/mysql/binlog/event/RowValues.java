package io.drainer.mysql.binlog.event;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import io.drainer.model.Value;
import io.drainer.model.Value.JsonPatch;
import io.drainer.mysql.binlog.event.ColumnFormat.Storage;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.Decimals;
import io.drainer.mysql.codec.MalformedBytesException;
import java.util.ArrayList;
import java.util.List;

/** Reads one value of a row image. */
final class RowValues {
    private RowValues() {}

    static Value read(ByteReader row, ColumnFormat format, boolean unsigned) {
        if (format.storage() == Storage.COMPRESSED) {
            return new Value.Bytes(Zlib.columnValue(row.slice(row.littleEndian(format.width())), format.size()));
        } else if (format.storage() == Storage.OLD_TIME) {
            return new Value.Temporal(Temporals.inOldFormat(format.type(), row.littleEndian(format.width())));
        }
        int width = format.width();
        return switch (format.type()) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT -> {
                long bits = row.littleEndian(width);
                int spare = Long.SIZE - 8 * width;
                yield unsigned ? new Value.Unsigned(bits) : new Value.Signed(bits << spare >> spare);
            }
            case FLOAT -> real(Float.intBitsToFloat((int) row.littleEndian(width)));
            case DOUBLE -> real(Double.longBitsToDouble(row.littleEndian(width)));
            case DECIMAL -> new Value.Decimal(Decimals.read(row, (int) format.size(), format.scale()));
            case BIT -> new Value.Unsigned(row.bigEndian(width));
            case ENUM, SET -> new Value.Unsigned(row.littleEndian(width));
            case YEAR -> {
                int stored = row.unsignedByte();
                yield new Value.Unsigned(stored == 0 ? 0 : 1900 + stored);
            }
            case DATE -> new Value.Temporal(Temporals.date(row));
            case TIME -> new Value.Temporal(Temporals.time(row, format.scale()));
            case DATETIME -> new Value.Temporal(Temporals.dateTime(row, format.scale()));
            case TIMESTAMP -> new Value.Temporal(Temporals.timestamp(row, format.scale()));
            case CHAR, VARCHAR, BLOB, GEOMETRY -> new Value.Bytes(row.bytes(row.littleEndian(width)));
            case JSON -> json(row, row.littleEndian(width));
        };
    }

    /** The edits that stand in for a JSON document under {@code binlog_row_value_options=PARTIAL_JSON}. */
    static Value readPatch(ByteReader row, ColumnFormat format) {
        ByteReader patch = row.slice(row.littleEndian(format.width()));
        List<JsonPatch.Edit> edits = new ArrayList<>();
        while (patch.hasMore()) {
            JsonPatch.Action action = switch (patch.unsignedByte()) {
                case 0 -> JsonPatch.Action.REPLACE;
                case 1 -> JsonPatch.Action.INSERT;
                case 2 -> JsonPatch.Action.REMOVE;
                default -> throw new MalformedBytesException("a JSON update has an unknown operation");
            };
            String path = patch.text(patch.packed());
            edits.add(new JsonPatch.Edit(
                    action, path, action == JsonPatch.Action.REMOVE ? null : json(patch, patch.packed())));
        }
        return new JsonPatch(edits);
    }

    private static Value real(double value) {
        require(Double.isFinite(value), "a floating-point value is not a number that MySQL stores");
        return new Value.Real(value);
    }

    private static Value.Json json(ByteReader row, long length) {
        return new Value.Json(new Value.Bytes(row.bytes(length)));
    }
}
