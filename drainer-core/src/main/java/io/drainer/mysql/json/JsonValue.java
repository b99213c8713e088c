package io.drainer.mysql.json;

import java.nio.ByteBuffer;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One value of a document. A buffer is a view of the document's bytes, not a copy. */
sealed interface JsonValue {
    /** In the order of their codes. */
    enum Literal implements JsonValue {
        NULL,
        TRUE,
        FALSE
    }

    record Signed(long value) implements JsonValue {}

    record Unsigned(long bits) implements JsonValue {}

    record Real(double value) implements JsonValue {}

    /** Meant to be UTF-8, but the server does not check text that comes from an ascii column. */
    record Text(ByteBuffer bytes) implements JsonValue {}

    /** A value of an SQL type that JSON lacks, with that type's code in the MySQL protocol. */
    record Opaque(int fieldType, ByteBuffer bytes) implements JsonValue {}

    /**
     * An object or an array.
     *
     * @param offset where it begins in the document, which no other container does
     */
    record Container(boolean isObject, int offset, Members members) implements JsonValue {}

    /** Read anew at each walk and never held, so that a large document needs no memory beyond its bytes. */
    interface Members {
        /** The key is null in an array. */
        void forEach(BiConsumer<@Nullable Text, JsonValue> action);
    }
}
