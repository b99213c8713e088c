package io.drainer.check.table;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import io.drainer.check.Check;
import io.drainer.check.Verdict;
import io.drainer.check.facts.Inventory;
import io.drainer.check.facts.Server;
import io.drainer.checkpoint.TableName;
import io.drainer.error.Phrases;
import io.drainer.filter.Filter;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Routes can bring together names that were apart upstream: those of two tables, or of two constraints, which are unique
 * within a database.
 *
 * @param awaitsCopy whether a copy is still to create this upstream table downstream
 */
public record RoutesCheck(
        Filter filter,
        Inventory inventory,
        @Nullable Server upstream,
        @Nullable Server downstream,
        Predicate<TableName> awaitsCopy)
        implements Check {
    private static final int MAX_NAME_LENGTH = 64;

    /** Foreign keys and CHECKs have a name space each, in which letter case does not count. */
    private record Slot(String database, String kind, String name) {}

    private record Constraint(TableName table, String kind, String name) {
        Slot slot() {
            return new Slot(table.schema(), kind, name.toLowerCase(Locale.ROOT));
        }
    }

    @Override
    public Verdict judge() {
        List<String> mixed = Multimaps.index(inventory.members(), Inventory.Member::target).asMap().entrySet().stream()
                .filter(target -> target.getValue().size() > 1
                        && !target.getValue().stream()
                                .map(Inventory.Member::source)
                                .allMatch(filter::isMerged))
                .map(target -> "%s would both be written to %s"
                        .formatted(
                                target.getValue().stream()
                                        .map(member -> member.source().toString())
                                        .collect(Collectors.joining(" and ")),
                                target.getKey()))
                .toList();
        if (!mixed.isEmpty()) {
            return Verdict.fail(
                    "a route leads into the name of another table: " + Phrases.list(mixed, "; "),
                    "leave one of the two out of the filter, or route it elsewhere; or merge them, with a route from that name to itself");
        }
        Collection<String> unfit =
                upstream == null || downstream == null || downstream.version().isTidb()
                        ? List.of()
                        : unfitConstraints(upstream, downstream);
        return unfit.isEmpty()
                ? Verdict.pass("no route leads into a name that is taken")
                : Verdict.fail(
                        "the downstream would refuse a constraint's name: " + Phrases.list(unfit, "; "),
                        "route the table to another database or name, or create it downstream yourself, empty, with another name for the constraint");
    }

    /** Of the tables that the node has yet to create. */
    private Set<String> unfitConstraints(Server upstream, Server downstream) {
        Set<String> targetDatabases = inventory.members().stream()
                .map(member -> member.target().schema())
                .collect(Collectors.toSet());
        Set<TableName> existing = Set.copyOf(downstream.listIn(
                "SELECT table_schema, table_name FROM information_schema.tables WHERE table_schema",
                targetDatabases,
                row -> downstream.fold(new TableName(row.getString(1), row.getString(2)))));
        Map<TableName, TableName> missing = inventory.members().stream()
                .filter(member ->
                        filter.takesCreation(member.source()) && !existing.contains(downstream.fold(member.target())))
                .collect(Collectors.toMap(Inventory.Member::source, member -> downstream.fold(member.target())));
        if (missing.isEmpty()) {
            return Set.of();
        }
        SetMultimap<Slot, TableName> present = HashMultimap.create();
        for (Constraint constraint : constraints(downstream, targetDatabases)) {
            present.put(constraint.slot(), constraint.table());
        }
        SetMultimap<Slot, TableName> coming = HashMultimap.create();
        Set<String> unfit = new TreeSet<>();
        for (Constraint own : constraints(upstream, inventory.databases())) {
            TableName target = missing.get(own.table());
            if (target == null) {
                continue;
            }
            Constraint routed = new Constraint(target, own.kind(), filter.routeConstraint(own.table(), own.name()));
            // Where the stream creates the table, statements before that may free the name.
            Set<TableName> holders =
                    new TreeSet<>(awaitsCopy.test(own.table()) ? present.get(routed.slot()) : Set.of());
            holders.addAll(coming.get(routed.slot()));
            holders.remove(target);
            coming.put(routed.slot(), target);
            if (!holders.isEmpty()) {
                unfit.add("%s of %s is also that of %s".formatted(routed.name(), target, Phrases.list(holders)));
            } else if (routed.name().length() > MAX_NAME_LENGTH) {
                unfit.add("%s of %s is too long".formatted(routed.name(), target));
            }
        }
        return unfit;
    }

    private static List<Constraint> constraints(Server server, Set<String> databases) {
        return server.listIn(
                "SELECT table_schema, table_name, constraint_type, constraint_name FROM information_schema.table_constraints"
                        + " WHERE constraint_type IN ('FOREIGN KEY', 'CHECK') AND table_schema",
                databases,
                row -> new Constraint(
                        new TableName(row.getString(1), row.getString(2)), row.getString(3), row.getString(4)));
    }
}
