package io.drainer.model.error;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.Position;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A fault that no retry will mend. It stops the node, and tells the user the cause and the remedy. */
public final class DrainerException extends RuntimeException {
    /** The faults that lie in one transaction, so that the node can go on without it. */
    private static final Set<ErrorCode> SKIPPABLE = Sets.immutableEnumSet(
            ErrorCode.STATEMENT_FORMAT,
            ErrorCode.UNDECODABLE_EVENT,
            ErrorCode.UNSUPPORTED_CHANGE,
            ErrorCode.ROW_MISSING,
            ErrorCode.ROW_DUPLICATE,
            ErrorCode.TABLE_MISMATCH,
            ErrorCode.TABLE_CLAIMED,
            ErrorCode.SERVER_REJECTED,
            ErrorCode.REPLAY_UNSAFE);

    /** In a remedy, this is completed with the position once that is known. */
    private static final String SKIP = "`drainer skip`";

    private final ErrorCode code;
    private final String problem;
    private final String remedy;
    private transient @Nullable Position transaction;

    /** Both texts are clauses, with no capital and no full stop. */
    public DrainerException(ErrorCode code, String problem, String remedy) {
        this(code, problem, remedy, null);
    }

    public DrainerException(ErrorCode code, String problem, String remedy, @Nullable Throwable cause) {
        super("%s: %s. Remedy: %s.".formatted(code, problem, remedy), cause);
        this.code = code;
        this.problem = problem;
        this.remedy = remedy;
    }

    public ErrorCode code() {
        return code;
    }

    public String problem() {
        return problem;
    }

    public String remedy() {
        return remedy;
    }

    /** The transaction that it occurred in, if that is known. */
    public Optional<Position> transaction() {
        return Optional.ofNullable(transaction);
    }

    /** The same fault, naming the transaction that it occurred in and the command that passes over it. */
    public DrainerException in(Position position) {
        if (transaction != null) {
            return this;
        }
        String skip = "'drainer skip %s'".formatted(position);
        String ways = remedy.contains(SKIP) || !SKIPPABLE.contains(code)
                ? remedy.replace(SKIP, skip)
                : remedy + "; or leave the transaction out with " + skip;
        DrainerException located = new DrainerException(
                code, "%s, in the transaction at position %s".formatted(problem, position), ways, this);
        located.transaction = position;
        return located;
    }
}
