package io.drainer.mysql.json;

import com.google.common.base.Ascii;
import io.drainer.mysql.codec.ByteReader;

/** One value of a document. A reader is a view of the document's bytes, not a copy. */
sealed interface JsonValue permits JsonValue.Plain, JsonValue.Text, OpaqueValue, JsonContainer {
    /** A value that is printed without quotes. */
    sealed interface Plain extends JsonValue {
        String text();
    }

    /** In the order of their codes. */
    enum Literal implements Plain {
        NULL,
        TRUE,
        FALSE;

        private final String text = Ascii.toLowerCase(name());

        @Override
        public String text() {
            return text;
        }
    }

    /** A signed or an unsigned integer. */
    record Integral(long bits, boolean unsigned) implements Plain {
        @Override
        public String text() {
            return unsigned ? Long.toUnsignedString(bits) : Long.toString(bits);
        }
    }

    record Real(double value) implements Plain {
        @Override
        public String text() {
            return Double.toString(value).replace('E', 'e');
        }
    }

    /** Meant to be UTF-8, but the server does not check text that comes from an ascii column. */
    record Text(ByteReader bytes) implements JsonValue {}
}
