package io.drainer.model.statement;

/** The bytes of a statement from {@code start} up to {@code end}. */
public record Token(Type type, int start, int end) {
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

    public boolean isName() {
        return type == Type.WORD || type == Type.PART || type == Type.QUOTED_NAME;
    }
}
