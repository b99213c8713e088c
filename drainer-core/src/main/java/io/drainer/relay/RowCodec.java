package io.drainer.relay;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import io.drainer.model.Value.JsonPatch.Action;
import io.drainer.model.Value.JsonPatch.Edit;
import org.jspecify.annotations.Nullable;

/** Row changes in the relay format. */
final class RowCodec {
    private static final int INSERT = 0;
    private static final int UPDATE = 1;
    private static final int DELETE = 2;

    private static final int NULL = 0;
    private static final int ABSENT = 1;
    /** In the new image of an update: the value of the old one. */
    private static final int UNCHANGED = 2;

    private static final int SIGNED = 3;
    private static final int UNSIGNED = 4;
    private static final int REAL = 5;
    private static final int DECIMAL = 6;
    private static final int TEMPORAL = 7;
    private static final int BYTES = 8;
    private static final int JSON = 9;
    private static final int JSON_PATCH = 10;

    /** The order is part of the format. */
    private static final ImmutableList<Action> ACTIONS = ImmutableList.of(Action.REPLACE, Action.INSERT, Action.REMOVE);

    private RowCodec() {}

    static void write(Encoder out, RowChange change) {
        if (change instanceof RowChange.Insert insert) {
            out.tag(INSERT);
            writeRow(out, insert.after(), null);
        } else if (change instanceof RowChange.Update update) {
            out.tag(UPDATE);
            writeRow(out, update.before(), null);
            writeRow(out, update.after(), update.before());
        } else {
            out.tag(DELETE);
            writeRow(out, ((RowChange.Delete) change).before(), null);
        }
    }

    static RowChange read(Decoder in, int columns) {
        int tag = in.tag();
        Row first = readRow(in, columns, null);
        return switch (tag) {
            case INSERT -> new RowChange.Insert(first);
            case UPDATE -> new RowChange.Update(first, readRow(in, columns, first));
            case DELETE -> new RowChange.Delete(first);
            default -> throw Decoder.unknown(tag);
        };
    }

    private static void writeRow(Encoder out, Row row, @Nullable Row before) {
        for (int column = 0; column < row.size(); column++) {
            if (before != null && before.get(column).equals(row.get(column))) {
                out.tag(UNCHANGED);
            } else {
                writeValue(out, row.get(column));
            }
        }
    }

    private static Row readRow(Decoder in, int columns, @Nullable Row before) {
        Value[] values = new Value[columns];
        for (int column = 0; column < columns; column++) {
            int tag = in.tag();
            values[column] = tag == UNCHANGED && before != null ? before.get(column) : readValue(in, tag);
        }
        return new Row(values);
    }

    private static void writeValue(Encoder out, Value value) {
        if (value instanceof Value.Signed signed) {
            out.tag(SIGNED);
            out.signed(signed.value());
        } else if (value instanceof Value.Bytes bytes) {
            out.tag(BYTES);
            out.bytes(bytes.bytes());
        } else if (value instanceof Value.Unsigned unsigned) {
            out.tag(UNSIGNED);
            out.number(unsigned.bits());
        } else if (value instanceof Value.Temporal temporal) {
            out.tag(TEMPORAL);
            out.text(temporal.text());
        } else if (value instanceof Value.Decimal decimal) {
            out.tag(DECIMAL);
            out.text(decimal.text());
        } else if (value instanceof Value.Real real) {
            out.tag(REAL);
            out.number(Double.doubleToRawLongBits(real.value()));
        } else if (value instanceof Value.Json json) {
            out.tag(JSON);
            out.bytes(json.document().bytes());
        } else if (value instanceof Value.JsonPatch patch) {
            out.tag(JSON_PATCH);
            out.list(patch.edits(), edit -> writeEdit(out, edit));
        } else {
            out.tag((Value.Absence) value == Value.Absence.NULL ? NULL : ABSENT);
        }
    }

    private static Value readValue(Decoder in, int tag) {
        return switch (tag) {
            case NULL -> Value.NULL;
            case ABSENT -> Value.ABSENT;
            case SIGNED -> new Value.Signed(in.signed());
            case UNSIGNED -> new Value.Unsigned(in.number());
            case REAL -> new Value.Real(Double.longBitsToDouble(in.number()));
            case DECIMAL -> new Value.Decimal(in.text());
            case TEMPORAL -> new Value.Temporal(in.text());
            case BYTES -> new Value.Bytes(in.bytes());
            case JSON -> readJson(in);
            case JSON_PATCH -> new Value.JsonPatch(in.list(() -> readEdit(in)));
            default -> throw Decoder.unknown(tag);
        };
    }

    private static void writeEdit(Encoder out, Edit edit) {
        out.tag(ACTIONS.indexOf(edit.action()));
        out.text(edit.path());
        if (edit.action() != Action.REMOVE) {
            out.bytes(requireNonNull(edit.value()).document().bytes());
        }
    }

    private static Edit readEdit(Decoder in) {
        Action action = in.choice(ACTIONS);
        return new Edit(action, in.text(), action == Action.REMOVE ? null : readJson(in));
    }

    private static Value.Json readJson(Decoder in) {
        return new Value.Json(new Value.Bytes(in.bytes()));
    }
}
