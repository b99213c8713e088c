package io.drainer.app;

import io.drainer.engine.node.Goal;
import io.drainer.engine.node.Outcome;
import io.drainer.model.Progress;
import io.drainer.model.error.ErrorCode;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;

@Command(
        name = "recover",
        description =
                "Applies the relay log to its last whole transaction, and prints the position. Needs no upstream.")
final class RecoverCommand extends NodeCommand {
    @Override
    public Integer call() {
        CompletableFuture<Void> signal = Termination.intercept();
        try (Wiring wiring = wireWithoutUpstream()) {
            Outcome outcome = runNode(wiring, Goal.Until.CAUGHT_UP, false, signal);
            Progress reached = outcome.checkpoint();
            if (reached != null) {
                out().println(reached.position());
            } else if (outcome instanceof Outcome.Refused refused
                    && refused.reason().code() == ErrorCode.NODE_IN_USE) {
                // The owner applies its relay log itself, so say how far it has got.
                out().println(StatusTable.of(
                        NodeStatus.read(wiring.store, wiring.id).stream().toList()));
            }
            return conclude(wiring, outcome);
        }
    }
}
