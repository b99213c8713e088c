package io.drainer.model.statement;

import com.google.common.base.Ascii;
import java.util.List;

/**
 * The bytes of a statement from {@code start} up to {@code end}.
 *
 * @param text as written, with any quotation marks
 * @param garbled whether the bytes are no text in their character set, so that {@code text} has them in hexadecimal
 */
public record Token(Type type, int start, int end, String text, boolean garbled) {
    /** What the bytes are. */
    public enum Type {
        /** A keyword, a number or a bare name. */
        WORD,
        /** A bare word that a dot joins to another, so that it cannot be a keyword. */
        PART,
        QUOTED_NAME,
        STRING,
        SYMBOL,
        END
    }

    /** A place to edit at. */
    public Token(Type type, int start, int end) {
        this(type, start, end, "", false);
    }

    public boolean isName() {
        return type == Type.WORD || type == Type.PART || type == Type.QUOTED_NAME;
    }

    /** A keyword in capitals, or a symbol. Empty for any other token. */
    public String keyword() {
        return type == Type.WORD || type == Type.SYMBOL ? Ascii.toUpperCase(text) : "";
    }

    /** Whether it is this keyword or symbol, in any letter case. */
    public boolean is(String keyword) {
        return (type == Type.WORD || type == Type.SYMBOL) && Ascii.equalsIgnoreCase(text, keyword);
    }

    public boolean isAny(String... keywords) {
        return List.of(keywords).contains(keyword());
    }

    /** A name or a string without its quotation marks. Backslashes stay. */
    public String unquoted() {
        if (type != Type.QUOTED_NAME && type != Type.STRING) {
            return text;
        }
        String quote = text.substring(0, 1);
        return text.substring(1, text.length() - 1).replace(quote + quote, quote);
    }
}
