package io.drainer.engine.verify.lag;

/** For now, nothing can tell whether the two sides are equal. The message is a clause that says why. */
public final class Unsettled extends RuntimeException {
    public Unsettled(String reason) {
        super(reason);
    }
}
