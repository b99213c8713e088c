package io.drainer.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.NodeRecord;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.node.CheckpointEditor;
import io.drainer.model.Progress;
import io.drainer.model.Value;
import io.drainer.state.Claims;
import io.drainer.state.ResumeState;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "checkpoint",
        description = "Reads or changes one node's checkpoint or claims. Needs no upstream.",
        subcommands = {
            CheckpointCommand.Show.class,
            CheckpointCommand.SetPosition.class,
            AdoptCommand.class,
            CheckpointCommand.Release.class,
            CheckpointCommand.Remove.class
        })
final class CheckpointCommand {
    @Command(name = "show", description = "Prints the checkpoint and the claims.")
    static final class Show extends Subcommand {
        @Option(names = "--json", description = "Print the node as 'status --json' does.")
        private boolean json;

        @Override
        public Integer call() {
            try (Wiring wiring = wireWithoutUpstream()) {
                CheckpointEditor editor = wiring.editor();
                Checkpoint checkpoint = wiring.store.checkpoint(wiring.id).orElseThrow(editor::unknownNode);
                ResumeState state = editor.asMarked(ResumeState.of(wiring.id, checkpoint));
                NodeStatus stored = NodeStatus.read(wiring.store, wiring.id).orElseThrow(editor::unknownNode);
                NodeStatus node =
                        new NodeStatus(stored.record(), state, stored.tables(), stored.laneUse(), stored.error());
                if (json) {
                    out().println(node.toJson());
                } else {
                    print(node, state, wiring.store.location());
                }
                return ExitStatus.DONE;
            }
        }

        private void print(NodeStatus node, ResumeState state, String store) {
            NodeRecord record = node.record();
            Progress progress = state.progress();
            line("node", record.node());
            line("store", store);
            line("state", "%s, epoch %d, %s".formatted(node.state(), record.epoch(), record.owner()));
            line("upstream", progress.upstreamId().isEmpty() ? "bound at the next run" : progress.upstreamId());
            line("position", progress.position());
            progress.time().ifPresent(time -> line("time", StatusTable.TIME.format(time)));
            if (state.replay() != null) {
                line("in doubt", describe(state.replay()));
            }
            if (state.intent() != null) {
                line("ddl", "unfinished at " + state.intent().transaction());
                stepsLeft(state.intent()).forEach(step -> line("step", step));
            }
            progress.prepared().forEach((xid, id) -> line("xa", xid + " prepared at " + id.position()));
            state.skips()
                    .asked()
                    .forEach((transaction, time) -> line(
                            progress.position().covers(transaction) ? "skipped" : "to skip",
                            transaction + ", as asked at " + StatusTable.TIME.format(time)));
            state.copy().pending().forEach(table -> line("to copy", table));
            state.copy().ahead().forEach((table, snapshot) -> line("copied", table + " as of " + snapshot));
            node.tables().forEach(table -> line("table", table));
        }

        private void line(String label, Object value) {
            out().println(Strings.padEnd(label + ":", 10, ' ') + value);
        }
    }

    @Command(
            name = "set",
            description = "Moves the checkpoint, and binds the node to the upstream that it next runs against.")
    static final class SetPosition extends Subcommand {
        @Parameters(
                paramLabel = "POSITION",
                description = "A GTID set, file:offset, or a commit ts. The downstream holds everything up to it.")
        private @Nullable Position position;

        @Override
        public Integer call() {
            try (Wiring wiring = wireWithoutUpstream()) {
                CheckpointEditor editor = wiring.editor();
                Optional<Checkpoint> old = editor.set(requireNonNull(position));
                wiring.rememberDefaultId();
                out().println("old position: " + describe(old));
                out().println("new position: " + position);
                Optional<Progress> before = old.flatMap(editor::readable).map(ResumeState::progress);
                before.map(Progress::prepared)
                        .orElse(Map.of())
                        .forEach((xid, id) -> out().printf(
                                        "forgotten:    XA transaction %s, prepared at %s. Its commit will need that binlog.%n",
                                        xid, id.position()));
                old.flatMap(editor::readable).map(ResumeState::intent).ifPresent(intent -> warnOfSteps(intent, out()));
                return ExitStatus.DONE;
            }
        }
    }

    @Command(name = "release", description = "Gives up claims, so that another node may take the tables.")
    static final class Release extends Subcommand {
        @Parameters(
                paramLabel = "TABLE",
                description = "As status prints it, or DATABASE.* for a whole database. Default: all.")
        private List<String> names = new ArrayList<>();

        @Override
        public Integer call() {
            try (Wiring wiring = wireWithoutUpstream()) {
                if (wiring.store.node(wiring.id).isEmpty()) {
                    throw wiring.editor().unknownNode();
                }
                Set<TableName> held = Claims.heldBy(wiring.store, wiring.id);
                for (String name : names) {
                    if (held.stream().noneMatch(table -> matches(name, table))) {
                        throw badUsage("Node %s has no claim on %s. 'drainer checkpoint show' lists its claims."
                                .formatted(wiring.id, name));
                    }
                }
                Set<TableName> released = wiring.editor()
                        .release(table -> names.isEmpty() || names.stream().anyMatch(name -> matches(name, table)));
                released.forEach(table -> out().println("released: "
                        + (table.table().isEmpty() ? "the routines of " + table.schema() : table)));
                out().println("position: " + describe(wiring.store.checkpoint(wiring.id)));
                return ExitStatus.DONE;
            }
        }

        private static boolean matches(String name, TableName table) {
            return name.equals(table.toString()) || name.equals(table.schema() + ".*");
        }
    }

    @Command(
            name = "remove",
            description = "Forgets the node: its checkpoint, its claims and its relay log. The tables stay.")
    static final class Remove extends Subcommand {
        @Override
        public Integer call() {
            try (Wiring wiring = wireWithoutUpstream()) {
                Optional<Position> old = wiring.editor().remove();
                out().println("old position: " + old.map(Position::toString).orElse("none"));
                out().println("removed: " + wiring.id);
                return ExitStatus.DONE;
            }
        }
    }

    static String describe(ResumeState.@Nullable ReplayWindow window) {
        return window == null
                ? "nothing"
                : "up to " + requireNonNullElse(window.through(), "the upstream's position at the next run");
    }

    /** Tells whoever gives up a statement that runs in steps what its table lacks. */
    static void warnOfSteps(ResumeState.DdlIntent intent, PrintWriter out) {
        if (!intent.steps().isEmpty()) {
            out.printf(
                    "The DDL at %s runs in steps, and its table may be half changed. The node will not finish it. These steps are left:%n",
                    intent.transaction());
            stepsLeft(intent).forEach(step -> out.println("  " + step));
        }
    }

    private static List<String> stepsLeft(ResumeState.DdlIntent intent) {
        List<String> steps = new ArrayList<>();
        for (Value.Bytes step : intent.steps()) {
            boolean sent = steps.isEmpty() && intent.evidence() != null;
            steps.add(new String(step.bytes(), UTF_8) + (sent ? "; -- may have run" : ";"));
        }
        return steps;
    }

    static String describe(Optional<Checkpoint> checkpoint) {
        return checkpoint.map(stored -> stored.position().toString()).orElse("none");
    }
}
