package io.drainer.mysql.json;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;
import java.util.List;

/** Reads MySQL's binary JSON format, and trusts no number in it. A document is a type byte and a value. */
public final class BinaryJson {
    private static final int SMALL_OBJECT = 0x0;
    public static final int LARGE_OBJECT = 0x1;
    private static final int SMALL_ARRAY = 0x2;
    public static final int LARGE_ARRAY = 0x3;
    public static final int LITERAL = 0x4;
    private static final int INT16 = 0x5;
    private static final int UINT16 = 0x6;
    private static final int INT32 = 0x7;
    private static final int UINT32 = 0x8;
    public static final int INT64 = 0x9;
    public static final int UINT64 = 0xA;
    public static final int DOUBLE = 0xB;
    public static final int STRING = 0xC;
    static final int OPAQUE = 0xF;

    static final List<JsonValue.Literal> LITERALS = List.of(JsonValue.Literal.values());

    private BinaryJson() {}

    /** Reads the outermost value. Damage inside a container shows when its members are walked. */
    static JsonValue read(Value.Json json) {
        ByteReader in = new ByteReader(json.document().bytes());
        // A NOT NULL column that was given no value holds no bytes.
        return in.hasMore() ? value(in.unsignedByte(), in, 1) : JsonValue.Literal.NULL;
    }

    static JsonValue value(int type, ByteReader in, int depth) {
        return switch (type) {
            case SMALL_OBJECT, SMALL_ARRAY -> JsonContainer.read(type == SMALL_OBJECT, 2, depth, in);
            case LARGE_OBJECT, LARGE_ARRAY -> JsonContainer.read(type == LARGE_OBJECT, 4, depth, in);
            case LITERAL -> {
                require(in.peek() < LITERALS.size(), "it has an unknown literal");
                yield LITERALS.get(in.unsignedByte());
            }
            case INT16 -> new JsonValue.Integral((short) in.littleEndian(2), false);
            case UINT16 -> new JsonValue.Integral(in.littleEndian(2), true);
            case INT32 -> new JsonValue.Integral((int) in.littleEndian(4), false);
            case UINT32 -> new JsonValue.Integral(in.littleEndian(4), true);
            case INT64, UINT64 -> new JsonValue.Integral(in.littleEndian(8), type == UINT64);
            case DOUBLE -> {
                double value = Double.longBitsToDouble(in.littleEndian(8));
                require(Double.isFinite(value), "it has a number that is not finite");
                yield new JsonValue.Real(value);
            }
            case STRING -> new JsonValue.Text(in.slice(in.varint()));
            case OPAQUE -> new OpaqueValue(in.unsignedByte(), in.slice(in.varint()));
            default -> throw new MalformedBytesException("it has a value of the unknown type " + type);
        };
    }

    static boolean isInlined(int type, int width) {
        return type == LITERAL || type == INT16 || type == UINT16 || (width == 4 && (type == INT32 || type == UINT32));
    }

    static DrainerException damaged(MalformedBytesException cause) {
        return new DrainerException(
                ErrorCode.UNDECODABLE_EVENT,
                "a JSON value is damaged: " + cause.getMessage(),
                "examine the upstream's binlog with mysqlbinlog; if it is damaged there, skip the transaction and copy the row by hand",
                cause);
    }
}
