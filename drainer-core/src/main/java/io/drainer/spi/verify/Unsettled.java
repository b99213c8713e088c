package io.drainer.spi.verify;

/** For now, nothing can tell whether the two sides are equal.  The reason is a clause. */
public final class Unsettled extends RuntimeException {
    public Unsettled(String reason) {
        super(reason);
    }

    public String reason() {
        return String.valueOf(getMessage());
    }
}
