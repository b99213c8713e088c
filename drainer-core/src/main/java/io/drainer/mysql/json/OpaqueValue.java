package io.drainer.mysql.json;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import com.google.common.base.CharMatcher;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.Decimals;
import io.drainer.mysql.codec.PackedTime;
import java.util.Base64;

/** A value of an SQL type that JSON lacks, with that type's code in the MySQL protocol. */
public record OpaqueValue(int fieldType, ByteReader bytes) implements JsonValue {
    public static final int TIMESTAMP = 7;
    public static final int DATE = 10;
    public static final int TIME = 11;
    public static final int DATETIME = 12;
    static final int DECIMAL = 246;

    /** As many as the server calculates with, which is more than a column holds. */
    private static final int MOST_DECIMAL_GROUPS = 9;

    /** As the server prints it, without quotes. */
    String text() {
        return switch (fieldType) {
            case DECIMAL -> decimal();
            case DATE -> {
                require(packedTime() % (32 * PackedTime.HOUR) == 0, "it has a date out of range");
                yield PackedTime.date(packedTime());
            }
            case DATETIME, TIMESTAMP -> PackedTime.dateTime(packedTime(), 6);
            case TIME -> PackedTime.time(packedTime(), 6);
            default -> base64(Base64.getEncoder());
        };
    }

    /** The same with the line breaks that the server puts into long base64, each as the escape that JSON and SQL share. */
    String wrappedText() {
        String text = text();
        return text.startsWith("base64:") ? base64(Base64.getMimeEncoder()).replace("\r\n", "\\n") : text;
    }

    private String base64(Base64.Encoder encoder) {
        return "base64:type" + fieldType + ":" + encoder.encodeToString(bytes.toArray());
    }

    long packedTime() {
        require(bytes.remaining() == Long.BYTES, "it has a date or time of the wrong length");
        return bytes.duplicate().littleEndian(Long.BYTES);
    }

    /** The precision, the scale, and the bytes that {@link Decimals} reads. */
    private String decimal() {
        ByteReader in = bytes.duplicate();
        int precision = in.unsignedByte();
        int scale = in.unsignedByte();
        int whole = precision - scale;
        require(
                precision > 0
                        && whole >= 0
                        && groups(whole) + groups(scale) <= MOST_DECIMAL_GROUPS
                        && in.remaining() == Decimals.bytesFor(whole) + Decimals.bytesFor(scale),
                "it has a decimal of an impossible size");
        String text = Decimals.read(in, precision, scale);
        if (text.startsWith("-") && CharMatcher.anyOf("-0.").matchesAllOf(text)) {
            throw OpaqueSql.unsupported("a DECIMAL that is minus zero");
        }
        return text;
    }

    private static int groups(int digits) {
        return (digits + Decimals.GROUP - 1) / Decimals.GROUP;
    }
}
