package io.drainer.engine.node;

import io.drainer.checkpoint.Position;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Judges a {@code recover} that has applied the whole relay log. No receiver will fetch what the log lacked, and the user
 * is about to cut over, so only a downstream that is consistent and has all that was received counts as a success.
 */
final class Shortfall {
    private static final String RUN = "use 'drainer run' to receive the rest from the upstream";

    private Shortfall() {}

    /**
     * Empty if there is none.
     *
     * @param received the furthest that any relay log of the node is known to have reached
     */
    static Optional<DrainerException> of(Pipeline pipeline, Path folder, @Nullable Position received) {
        Progress end = pipeline.relay().end();
        Optional<String> damage = pipeline.relay().damage();
        if (damage.isPresent()) {
            return found("the relay log was applied only up to its damage: " + damage.get(), RUN);
        }
        if (received != null && !end.position().covers(received)) {
            return found(
                    "the node had received up to %s, but the relay log in %s ends before that"
                            .formatted(received, folder),
                    "put the missing segments there; or recover on the machine and with the data-dir that the node last ran with; or "
                            + RUN);
        }
        if (pipeline.applier().isCopying()) {
            return found(
                    "the relay log ends before the snapshots of a copy, so the tables do not all show the same moment",
                    RUN + "; 'drainer checkpoint show' lists the tables that are ahead");
        }
        if (pipeline.startPoint().state().isInDoubtAt(end)) {
            return found(
                    "the relay log ends before the changes that are in doubt, so the downstream may hold a part of those",
                    RUN + "; 'drainer checkpoint show' says how far they reach");
        }
        return Optional.empty();
    }

    private static Optional<DrainerException> found(String problem, String remedy) {
        return Optional.of(new DrainerException(ErrorCode.RELAY_UNUSABLE, problem, remedy));
    }
}
