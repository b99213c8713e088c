package io.drainer.engine.verify.rows;

/** One of the two servers. */
enum Side {
    UPSTREAM,
    DOWNSTREAM;

    <T> T pick(T upstream, T downstream) {
        return this == UPSTREAM ? upstream : downstream;
    }
}
