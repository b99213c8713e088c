package io.drainer.spi.verify;

import io.drainer.model.error.DrainerException;

/** For now, nothing can tell whether the two sides are equal.  The reason is a clause. */
public final class Unsettled extends RuntimeException {
    public Unsettled(String reason) {
        super(reason);
    }

    /** Of this, or of a fault or an outage that leaves a question open. */
    public static String reason(RuntimeException failure) {
        return failure instanceof DrainerException fault ? fault.problem() : String.valueOf(failure.getMessage());
    }
}
