package io.drainer.model;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One column of a row image, exactly as the upstream stored it. */
public sealed interface Value {
    Value NULL = Absence.NULL;
    /** The image does not hold this column. That is not a NULL. */
    Value ABSENT = Absence.ABSENT;

    /** The two values without content. */
    enum Absence implements Value {
        NULL,
        ABSENT
    }

    record Signed(long value) implements Value {}

    /** An unsigned integer, a YEAR, the bits of a BIT or a SET, or the index of an ENUM. */
    record Unsigned(long bits) implements Value {}

    /** A DOUBLE, or a FLOAT widened to one. */
    record Real(double value) implements Value {}

    /** Plain digits with the column's scale, such as {@code -0.50}. */
    record Decimal(String text) implements Value {}

    /**
     * A date or time as MySQL prints it, with the column's fraction digits; a TIMESTAMP is in UTC. It is text because no
     * calendar type holds {@code 2023-02-31}.
     */
    record Temporal(String text) implements Value {}

    /** Text in the column's character set, binary data, or a geometry with its SRID. The array is never changed. */
    @SuppressWarnings("ArrayRecordComponent") // values can be very large, so they are shared and not copied
    record Bytes(byte[] bytes) implements Value {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Bytes that && Arrays.equals(bytes, that.bytes);
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(bytes);
        }

        @Override
        public String toString() {
            return "x'" + HexFormat.of().formatHex(bytes) + "'";
        }
    }

    /** A JSON document in MySQL's binary format, which keeps the inner types that JSON text loses. */
    record Json(Bytes document) implements Value {}

    /** Edits, in order, to the JSON document that the row already holds. Only in the new image of an update. */
    record JsonPatch(List<Edit> edits) implements Value {
        /** What an edit does at its path. */
        public enum Action {
            REPLACE,
            INSERT,
            REMOVE
        }

        /** One edit. The value is null for a removal. */
        public record Edit(
                Action action, String path, @Nullable Json value) {}
    }
}
