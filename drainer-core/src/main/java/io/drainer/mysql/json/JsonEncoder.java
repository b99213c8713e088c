package io.drainer.mysql.json;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import io.drainer.mysql.codec.Decimals;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Writes the format that {@link BinaryJson} reads, always in its widest forms. Bad text is an {@link IllegalArgumentException}. */
public final class JsonEncoder {
    private static final Pattern DECIMAL = Pattern.compile("(-?)(\\d+)\\.?(\\d*)");
    private static final Pattern TEMPORAL =
            Pattern.compile("(-?)(?:(\\d+)-(\\d+)-(\\d+) ?)?(?:(\\d+):(\\d+):(\\d+)\\.(\\d{6}))?");
    private static final Pattern OPAQUE = Pattern.compile("base64:type(\\d+):(.*)", Pattern.DOTALL);

    /** A value, and the type byte that goes before it or into its container's entry. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Encoded(int type, byte[] bytes) {
        public byte[] asDocument() {
            return Bytes.concat(new byte[] {(byte) type}, bytes);
        }
    }

    private JsonEncoder() {}

    static Encoded literal(JsonValue.Literal literal) {
        return new Encoded(BinaryJson.LITERAL, new byte[] {(byte) BinaryJson.LITERALS.indexOf(literal)});
    }

    static Encoded signed(long value) {
        return new Encoded(BinaryJson.INT64, littleEndian(value));
    }

    static Encoded unsigned(long bits) {
        return new Encoded(BinaryJson.UINT64, littleEndian(bits));
    }

    static Encoded real(double value) {
        return new Encoded(BinaryJson.DOUBLE, littleEndian(Double.doubleToRawLongBits(value)));
    }

    public static Encoded text(byte[] bytes) {
        return new Encoded(BinaryJson.STRING, withLength(bytes));
    }

    /** From how the server prints a value of an SQL type that JSON lacks. */
    static Encoded opaque(String printed) {
        Matcher parts = match(OPAQUE, printed);
        return opaque(Integer.parseInt(parts.group(1)), Base64.getMimeDecoder().decode(parts.group(2)));
    }

    /** See {@link Decimals}. */
    static Encoded decimal(String printed) {
        Matcher parts = match(DECIMAL, printed);
        String whole = parts.group(2).equals("0") && !parts.group(3).isEmpty() ? "" : parts.group(2);
        String fraction = parts.group(3);
        int lead = whole.length() % Decimals.GROUP;
        ByteArrayDataOutput groups = ByteStreams.newDataOutput();
        for (String run : List.of(whole.substring(0, lead), whole.substring(lead), fraction)) {
            for (String digits :
                    Splitter.fixedLength(Decimals.GROUP).omitEmptyStrings().split(run)) {
                int length = Decimals.bytesFor(digits.length());
                groups.write(Ints.toByteArray(Integer.parseInt(digits)), Integer.BYTES - length, length);
            }
        }
        byte[] packed = groups.toByteArray();
        packed[0] ^= (byte) 0x80;
        for (int index = 0; !parts.group(1).isEmpty() && index < packed.length; index++) {
            packed[index] = (byte) ~packed[index];
        }
        return opaque(
                OpaqueSql.DECIMAL,
                Bytes.concat(
                        new byte[] {(byte) (whole.length() + fraction.length()), (byte) fraction.length()}, packed));
    }

    /** See {@link PackedTemporal}. */
    static Encoded temporal(String type, String printed) {
        Matcher parts = match(TEMPORAL, printed);
        long[] field = IntStream.rangeClosed(2, 8)
                .mapToLong(group -> Long.parseLong(requireNonNullElse(parts.group(group), "0")))
                .toArray();
        long days = (field[0] * 13 + field[1]) << 5 | field[2];
        long magnitude = (days << 17 | field[3] << 12 | field[4] << 6 | field[5]) << 24 | field[6];
        int fieldType = switch (type) {
            case "DATE" -> OpaqueSql.DATE;
            case "TIME" -> OpaqueSql.TIME;
            case "DATETIME" -> OpaqueSql.DATETIME;
            default -> OpaqueSql.TIMESTAMP;
        };
        return temporal(fieldType, parts.group(1).isEmpty() ? magnitude : -magnitude);
    }

    public static Encoded temporal(int fieldType, long packed) {
        return opaque(fieldType, littleEndian(packed));
    }

    /** The keys, which an array has none of, are in the server's order. */
    public static Encoded container(boolean isObject, List<byte[]> keys, List<Encoded> members) {
        int entries =
                2 * Integer.BYTES + keys.size() * (Integer.BYTES + Short.BYTES) + members.size() * (1 + Integer.BYTES);
        int size = entries
                + keys.stream().mapToInt(key -> key.length).sum()
                + members.stream()
                        .filter(member -> member.type() != BinaryJson.LITERAL)
                        .mapToInt(member -> member.bytes().length)
                        .sum();
        ByteBuffer head = ByteBuffer.allocate(size)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(members.size())
                .putInt(size);
        ByteBuffer body = head.duplicate().position(entries);
        for (byte[] key : keys) {
            head.putInt(body.position()).putShort((short) key.length);
            body.put(key);
        }
        for (Encoded member : members) {
            head.put((byte) member.type());
            if (member.type() == BinaryJson.LITERAL) {
                head.putInt(member.bytes()[0]);
            } else {
                head.putInt(body.position());
                body.put(member.bytes());
            }
        }
        return new Encoded(isObject ? BinaryJson.LARGE_OBJECT : BinaryJson.LARGE_ARRAY, head.array());
    }

    public static Encoded opaque(int fieldType, byte[] bytes) {
        return new Encoded(BinaryJson.OPAQUE, Bytes.concat(new byte[] {(byte) fieldType}, withLength(bytes)));
    }

    private static byte[] withLength(byte[] bytes) {
        ByteArrayDataOutput out = ByteStreams.newDataOutput(bytes.length + 5);
        int length = bytes.length;
        for (; length >= 0x80; length >>>= 7) {
            out.writeByte(length | 0x80);
        }
        out.writeByte(length);
        out.write(bytes);
        return out.toByteArray();
    }

    private static byte[] littleEndian(long bits) {
        return ByteBuffer.allocate(Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(bits)
                .array();
    }

    private static Matcher match(Pattern form, String printed) {
        Matcher parts = form.matcher(printed);
        checkArgument(!printed.isEmpty() && parts.matches(), "its inner types do not fit its text");
        return parts;
    }
}
