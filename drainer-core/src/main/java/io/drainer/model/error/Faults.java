package io.drainer.model.error;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import io.drainer.checkpoint.StoreException;
import java.util.EnumSet;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/** Puts whatever ended a node into the words that a user gets. */
public final class Faults {
    private static final Pattern HEAP = Pattern.compile("heap|GC overhead");

    private Faults() {}

    /** Whether a fault that came before any change is a verdict on the setup, and no accident. */
    public static boolean isRefusal(DrainerException fault) {
        return !EnumSet.of(ErrorCode.GAVE_UP, ErrorCode.FENCED, ErrorCode.INTERNAL)
                .contains(fault.code());
    }

    public static DrainerException explain(Throwable failure) {
        // First, because the driver passes it on as an SQL error, which reads as if a server were to blame.
        if (Throwables.getRootCause(failure) instanceof OutOfMemoryError exhausted) {
            return outOfMemory(exhausted);
        }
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
        LoggerFactory.getLogger(Faults.class).error("Unexpected failure", failure);
        return new DrainerException(
                ErrorCode.INTERNAL,
                failure.toString(),
                "start again, which loses nothing; if it recurs, report it with the log",
                failure);
    }

    private static DrainerException outOfMemory(OutOfMemoryError exhausted) {
        String cause = String.valueOf(exhausted.getMessage());
        if (!HEAP.matcher(cause).find()) {
            return new DrainerException(
                    ErrorCode.INTERNAL,
                    "Java is out of memory, but not of heap: " + cause,
                    "raise the limit that it names, in JAVA_OPTS or in the system's limits for this process, and start again",
                    exhausted);
        }
        long heap = Runtime.getRuntime().maxMemory() >> 20;
        return new DrainerException(
                ErrorCode.INTERNAL,
                "out of memory (%s), with a heap of %d MiB".formatted(cause, heap),
                ("give Java a larger heap, such as JAVA_OPTS=-Xmx%dm, and start again; the need grows with the number of"
                                + " tables and columns, and with the size of rows and statements")
                        .formatted(4 * heap),
                exhausted);
    }
}
