package io.drainer.app;

import io.drainer.engine.node.Goal;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "run", description = "Checks, then replicates.")
final class RunCommand extends NodeCommand {
    @Option(
            names = "--until-caught-up",
            description = "Exit once all that the upstream had committed at the start is applied.")
    private boolean untilCaughtUp;

    @Option(names = "--standby", description = "Wait for the node's live owner to go, instead of being refused.")
    private boolean standby;

    @Override
    public Integer call() {
        CompletableFuture<Void> signal = Termination.intercept();
        try (Wiring wiring = wire()) {
            wiring.configuration.findings().notices().forEach(LoggerFactory.getLogger(RunCommand.class)::info);
            wiring.rememberDefaultId();
            return conclude(
                    wiring,
                    runNode(wiring, untilCaughtUp ? Goal.Until.CAUGHT_UP : Goal.Until.STOPPED, standby, signal));
        }
    }
}
