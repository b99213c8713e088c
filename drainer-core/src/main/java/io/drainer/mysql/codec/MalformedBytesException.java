package io.drainer.mysql.codec;

/** Bytes that no server can have written. Whoever knows where they lie turns this into a fault for the user. */
public final class MalformedBytesException extends RuntimeException {
    public MalformedBytesException(String problem) {
        super(problem);
    }

    public MalformedBytesException(String problem, Throwable cause) {
        super(problem, cause);
    }

    public static void require(boolean condition, String problem) {
        if (!condition) {
            throw new MalformedBytesException(problem);
        }
    }
}
