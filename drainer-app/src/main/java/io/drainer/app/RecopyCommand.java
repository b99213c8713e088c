package io.drainer.app;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.copy.Copier;
import io.drainer.engine.node.CheckpointEditor;
import io.drainer.engine.node.Goal;
import io.drainer.engine.node.NodeParts;
import io.drainer.engine.node.Outcome;
import io.drainer.mapping.Filter;
import io.drainer.state.Claims;
import io.drainer.state.CopyState;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "recopy", description = "Repairs tables of a stopped node by copying them again, and catches up.")
final class RecopyCommand extends NodeCommand {
    @Parameters(
            paramLabel = "TABLE",
            arity = "1..*",
            description = "DATABASE.TABLE, by its name on either side, or DATABASE.* for all.")
    private List<String> names = new ArrayList<>();

    @Option(names = "--keep-definition", description = "Empty the downstream table, and do not replace it.")
    private boolean keepDefinition;

    @Override
    public Integer call() {
        CompletableFuture<Void> signal = Termination.intercept();
        try (Wiring wiring = wire()) {
            NodeParts node = wiring.node();
            Copier copier = wiring.copier(node)
                    .orElseThrow(
                            () -> badUsage(
                                    "Only a MySQL upstream can be copied from, and only into MySQL or TiDB. Load the table as it was at the position that 'drainer checkpoint show' prints."));
            List<TableName> upstream = wiring.upstream().changes().tables().orElseThrow().stream()
                    .filter(node.filter()::includes)
                    .toList();
            Set<TableName> tables = new TreeSet<>();
            names.forEach(name -> tables.addAll(find(node, upstream, name)));
            Set<TableName> databases = tables.stream()
                    .filter(table -> names.contains(table.schema() + ".*"))
                    .map(table -> CopyState.database(table.schema()))
                    .collect(toImmutableSet());
            new CheckpointEditor(node).recopy(copier, Sets.union(tables, mirrored(node)), databases, keepDefinition);
            Outcome outcome = runNode(wiring, Goal.Until.CAUGHT_UP, false, signal);
            if (outcome instanceof Outcome.Done) {
                tables.forEach(table -> out().println("copied: " + table));
            }
            return conclude(wiring, outcome);
        }
    }

    /**
     * The node's tables in the databases that are named whole, unless a route or an event filter makes them more than a
     * copy of one table. The copy drops those that the upstream no longer has, for whose DROP the node may wait in vain.
     */
    private Set<TableName> mirrored(NodeParts node) {
        Filter filter = node.filter();
        return Claims.heldBy(node.store(), node.id()).stream()
                .filter(table -> !table.table().isEmpty() && names.contains(table.schema() + ".*"))
                .filter(table -> filter.includes(table) && filter.route(table).equals(table))
                .filter(table -> !filter.rulesFor(table).isMerged()
                        && !filter.rulesFor(table).ignoresEvents())
                .collect(toImmutableSet());
    }

    private List<TableName> find(NodeParts node, List<TableName> upstream, String name) {
        List<TableName> targets = upstream.stream()
                .filter(table -> Stream.of(table, node.filter().route(table))
                        .anyMatch(each -> name.equals(each.toString()) || name.equals(each.schema() + ".*")))
                .map(table -> node.sink().claimName(node.filter().route(table)))
                .toList();
        if (targets.isEmpty()) {
            throw badUsage("The upstream has no table %s within the filter of node %s. Write it as DATABASE.TABLE."
                    .formatted(name, node.id()));
        }
        return targets;
    }
}
