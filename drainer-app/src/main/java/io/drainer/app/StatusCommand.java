package io.drainer.app;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.StoreException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "status", description = "Lists every node in the checkpoint store. Needs no upstream.")
final class StatusCommand extends Subcommand {
    private static final String CLEAR_TERMINAL = "\033[H\033[2J";

    @Option(names = "--json", description = "Print JSON, on one line.")
    private boolean json;

    @Option(names = "--watch", description = "Print again every second, until interrupted.")
    private boolean watch;

    @Override
    public Integer call() {
        try (Wiring wiring = wireWithoutUpstream()) {
            if (watch) {
                watch(wiring);
            } else {
                out().println(render(wiring.store));
            }
            return ExitStatus.DONE;
        }
    }

    private void watch(Wiring wiring) {
        CompletableFuture<Void> signal = Termination.intercept();
        boolean redraw = !json && CommandLine.Help.Ansi.AUTO.enabled();
        while (!signal.isDone() && !out().checkError()) {
            try {
                out().println((redraw ? CLEAR_TERMINAL : "") + render(wiring.store));
            } catch (StoreException.Unavailable e) {
                err().println(wiring.mask.apply(String.valueOf(e.getMessage())));
            }
            signal.copy().completeOnTimeout(null, 1, TimeUnit.SECONDS).join();
        }
    }

    private String render(CheckpointStore store) {
        List<NodeStatus> nodes = NodeStatus.readAll(store);
        if (!json) {
            return nodes.isEmpty() ? "No node has run on " + store.location() + "." : StatusTable.of(nodes);
        }
        ObjectNode root = JsonNodeFactory.instance.objectNode();
        root.putArray("nodes").addAll(Lists.transform(nodes, NodeStatus::toJson));

        return root.toString();
    }
}
