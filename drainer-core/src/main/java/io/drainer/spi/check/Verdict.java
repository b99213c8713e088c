package io.drainer.spi.check;

import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.util.Locale;

/**
 * What a check found. Both texts are clauses, with no capital and no full stop.
 *
 * @param code what {@code run} is refused with, if this is a failure
 * @param fix empty for a pass
 */
public record Verdict(Level level, ErrorCode code, String message, String fix) {
    /** From best to worst. */
    public enum Level {
        PASS,
        WARN,
        /** Replication would stop or go wrong. */
        FAIL;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static Verdict pass(String message) {
        return new Verdict(Level.PASS, ErrorCode.CHECK_FAILED, message, "");
    }

    public static Verdict warn(String message, String fix) {
        return new Verdict(Level.WARN, ErrorCode.CHECK_FAILED, message, fix);
    }

    public static Verdict fail(String message, String fix) {
        return fail(ErrorCode.CHECK_FAILED, message, fix);
    }

    public static Verdict fail(ErrorCode code, String message, String fix) {
        return new Verdict(Level.FAIL, code, message, fix);
    }

    public static Verdict fail(DrainerException fault) {
        return fail(fault.code(), fault.problem(), fault.remedy());
    }

    public boolean failed() {
        return level == Level.FAIL;
    }

    /** One level milder, and marked so. */
    public Verdict waived() {
        String marked = "waived by ignore-checks: " + message;
        return switch (level) {
            case PASS -> this;
            case WARN -> pass(marked);
            case FAIL -> warn(marked, fix);
        };
    }
}
