package io.drainer.app;

import static java.util.Objects.requireNonNull;

import io.drainer.app.http.ServedNode;
import io.drainer.engine.node.Goal;
import io.drainer.engine.node.Node;
import io.drainer.engine.node.NodeParts;
import io.drainer.engine.node.Outcome;
import io.drainer.engine.node.UpstreamParts;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Option;

/** A command that takes the node-id and applies. */
abstract class NodeCommand extends Subcommand {
    @Option(
            names = "--give-up-after",
            paramLabel = "SECONDS",
            description = "Exit 1 once a server has been down this long. Default: 30, but never for a plain run.")
    private @Nullable Duration giveUpAfter;

    /** Runs the node until its goal is reached, it fails, or a signal stops it. */
    final Outcome runNode(Wiring wiring, Goal.Until until, boolean standby, CompletableFuture<Void> signal) {
        Duration patience = giveUpAfter != null || until == Goal.Until.STOPPED ? giveUpAfter : Duration.ofSeconds(30);
        NodeParts parts = wiring.node();
        UpstreamParts upstream = wiring.configuration.upstream().isPresent() ? wiring.upstreamParts(parts) : null;
        Node node = new Node(parts, upstream, new Goal(until, standby, patience));
        var unused = signal.thenRun(node::requestStop);
        return wiring.configuration
                .listen()
                .map(listen -> new ServedNode(node, parts, standby, listen, wiring.tidb).run())
                .orElseGet(node::run);
    }

    /** Says how the node ended. */
    final int conclude(Wiring wiring, Outcome outcome) {
        Logger log = LoggerFactory.getLogger(NodeCommand.class);
        if (outcome instanceof Outcome.Done done) {
            log.info("Node {} stopped{}.", wiring.id, at(done.checkpoint()));
            return ExitStatus.DONE;
        }
        if (outcome instanceof Outcome.Interrupted interrupted) {
            log.warn("Node {} was interrupted{}, before its work was done.", wiring.id, at(interrupted.checkpoint()));
            return ExitStatus.INTERRUPTED;
        }
        DrainerException reason = requireNonNull(outcome.failure());
        log.error(reason.getMessage());
        if (wiring.configuration.logFile().isPresent()) {
            err().println(wiring.mask.apply(String.valueOf(reason.getMessage())));
        }
        return outcome instanceof Outcome.Refused ? ExitStatus.REFUSED : ExitStatus.STOPPED;
    }

    private static String at(@Nullable Progress checkpoint) {
        return checkpoint == null ? "" : " at " + checkpoint.position();
    }
}
