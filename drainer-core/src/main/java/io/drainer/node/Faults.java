package io.drainer.node;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import io.drainer.checkpoint.StoreException;
import io.drainer.error.DrainerException;
import io.drainer.error.ErrorCode;
import io.drainer.error.OutageException;
import java.util.EnumSet;
import org.slf4j.LoggerFactory;

/** Puts whatever ended a node into the words that a user gets. */
public final class Faults {
    private Faults() {}

    /** Whether a fault that came before any change is a verdict on the setup, and no accident. */
    public static boolean isRefusal(DrainerException fault) {
        return !EnumSet.of(ErrorCode.GAVE_UP, ErrorCode.FENCED, ErrorCode.INTERNAL)
                .contains(fault.code());
    }

    public static DrainerException explain(Throwable failure) {
        if (failure instanceof DrainerException known) {
            return known;
        }
        String message = requireNonNullElse(failure.getMessage(), failure.toString());
        if (failure instanceof StoreException.Fenced) {
            return new DrainerException(
                    ErrorCode.FENCED,
                    message + ", so this process writes no more",
                    "see the present owner with 'drainer status'",
                    failure);
        }
        if (failure instanceof StoreException.Unusable) {
            return new DrainerException(
                    ErrorCode.CHECKPOINT_UNUSABLE,
                    message,
                    "mend the checkpoint store; a node never starts afresh because it cannot read it",
                    failure);
        }
        if (failure instanceof StoreException.Unavailable || failure instanceof OutageException) {
            return new DrainerException(ErrorCode.GAVE_UP, message, "try again when it is back", failure);
        }
        // A library or another thread may have wrapped it.
        if (Throwables.getRootCause(failure) instanceof OutOfMemoryError exhausted) {
            return new DrainerException(
                    ErrorCode.INTERNAL,
                    "out of memory (%s), with a heap of %d MiB"
                            .formatted(
                                    exhausted.getMessage(), Runtime.getRuntime().maxMemory() >> 20),
                    "give Java a larger heap, with JAVA_OPTS=-Xmx..., and start again; it needs room for the definitions"
                            + " of the tables in use, and for ten times the largest row or statement",
                    failure);
        }
        LoggerFactory.getLogger(Faults.class).error("Unexpected failure", failure);
        return new DrainerException(
                ErrorCode.INTERNAL,
                failure.toString(),
                "start again, which loses nothing; if it recurs, report it with the log",
                failure);
    }
}
