package io.drainer.mysql.json;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.google.common.base.Ascii;
import io.drainer.mysql.codec.ByteReader;
import java.math.BigDecimal;
import java.math.MathContext;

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

        /** As MySQL 8 prints it: the fewest digits that tell it from its neighbours, and an exponent only far from 1. */
        String serverText() {
            if (value == 0) {
                return text();
            }
            // Unlike Java 17, Jackson finds the fewest digits, though never fewer than two.
            BigDecimal number = new BigDecimal(NumberOutput.toString(value, true)).stripTrailingZeros();
            BigDecimal oneDigit = number.round(new MathContext(1));
            number = number.precision() == 2 && oneDigit.doubleValue() == value ? oneDigit : number;
            int exponent = number.precision() - number.scale() - 1;
            if (exponent < -15 || (exponent >= 15 && number.scale() <= 0)) {
                return number.scaleByPowerOfTen(-exponent).toPlainString() + "e" + exponent;
            }
            return number.toPlainString() + (number.scale() > 0 ? "" : ".0");
        }
    }

    /** Meant to be UTF-8, but the server does not check text that comes from an ascii column. */
    record Text(ByteReader bytes) implements JsonValue {}
}
