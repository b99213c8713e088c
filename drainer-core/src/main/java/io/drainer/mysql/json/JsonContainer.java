package io.drainer.mysql.json;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import io.drainer.mysql.codec.ByteReader;
import java.util.Comparator;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * An object or an array. It holds its member count and size, an entry for each key, an entry for each value, the keys, and
 * then the values too large for their entries. Updates in place leave gaps but keep that order. So each part must begin
 * after the one before it ends: no byte is then read twice, and a walk takes time in proportion to the document's length.
 *
 * <p>Members are read anew at each walk and never held, so that a large document needs no memory beyond its bytes.
 *
 * @param width of its counts and offsets, in bytes
 * @param depth 1 for the outermost
 */
public record JsonContainer(boolean isObject, int width, int depth, long count, ByteReader body) implements JsonValue {
    /** The server's own limit. */
    public static final int MAX_DEPTH = 100;

    /** How MySQL sorts keys. */
    public static final Comparator<ByteReader> KEY_ORDER =
            Comparator.comparingInt(ByteReader::remaining).thenComparing(ByteReader::compareUnsigned);

    /** Consumes the value of each member in turn. The key is null in an array. */
    public interface MemberReader {
        void read(@Nullable ByteReader key, int type, ByteReader value);
    }

    public static JsonContainer read(boolean isObject, int width, int depth, ByteReader in) {
        require(depth <= MAX_DEPTH, "it is nested more than " + MAX_DEPTH + " deep");
        ByteReader header = in.duplicate();
        long count = header.littleEndian(width);
        return new JsonContainer(isObject, width, depth, count, in.slice(header.littleEndian(width)));
    }

    /** Where it begins in the document, which no other container does. */
    int offset() {
        return body.position();
    }

    /** The key is null in an array. */
    void forEach(BiConsumer<@Nullable ByteReader, JsonValue> action) {
        walk(true, (key, type, value) -> action.accept(key, BinaryJson.value(type, value, depth + 1)));
    }

    /**
     * Hands over the members as they are stored.
     *
     * @param sorted whether the keys must rise in {@link #KEY_ORDER}. Two equal ones would collapse into one downstream.
     */
    public void walk(boolean sorted, MemberReader member) {
        ByteReader values = body.duplicate();
        values.skip(2L * width);
        ByteReader keyEntries = values.slice(isObject ? count * (width + 2) : 0);
        ByteReader valueEntries = values.slice(count * (1 + width));
        ByteReader keys = values.duplicate();
        if (keyEntries.hasMore()) {
            // The values begin after the last key.
            ByteReader lastEntry = keyEntries.duplicate();
            lastEntry.skip(lastEntry.remaining() - width - 2L);
            follow(lastEntry, values).skip(lastEntry.unsignedShort());
        }
        ByteReader previous = null;
        while (valueEntries.hasMore()) {
            ByteReader key = isObject ? follow(keyEntries, keys).slice(keyEntries.unsignedShort()) : null;
            require(previous == null || KEY_ORDER.compare(previous, key) < 0, "its keys are out of order");
            previous = sorted ? key : null;

            int type = valueEntries.unsignedByte();
            boolean inlined = BinaryJson.isInlined(type, width);
            member.read(key, type, inlined ? valueEntries.slice(width) : follow(valueEntries, values));
        }
    }

    /** Reads an offset from an entry, and moves the reader of the data on to it. */
    private ByteReader follow(ByteReader entry, ByteReader data) {
        long gap = offset() + entry.littleEndian(width) - data.position();
        require(gap >= 0, "a JSON container's parts overlap");
        data.skip(gap);
        return data;
    }
}
