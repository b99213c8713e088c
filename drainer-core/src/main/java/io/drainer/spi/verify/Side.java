package io.drainer.spi.verify;

/** One of the two sides of a comparison. */
public enum Side {
    UPSTREAM,
    DOWNSTREAM;

    public <T> T pick(T upstream, T downstream) {
        return this == UPSTREAM ? upstream : downstream;
    }
}
