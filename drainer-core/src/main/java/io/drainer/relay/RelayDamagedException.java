package io.drainer.relay;

/** The log cannot be read back as it was written. {@link RelayLog#repair} cuts the damage off. */
public final class RelayDamagedException extends RuntimeException {
    private final boolean tornTail;

    RelayDamagedException(String message) {
        this(message, false);
    }

    RelayDamagedException(String message, boolean tornTail) {
        super(message);
        this.tornTail = tornTail;
    }

    RelayDamagedException(String message, Throwable cause) {
        super(message + ": " + cause, cause);
        this.tornTail = false;
    }

    static void require(boolean sound, String damage) {
        if (!sound) {
            throw new RelayDamagedException(damage);
        }
    }

    /** Whether the file merely ends inside a record, as it does after a crash. */
    boolean isTornTail() {
        return tornTail;
    }
}
