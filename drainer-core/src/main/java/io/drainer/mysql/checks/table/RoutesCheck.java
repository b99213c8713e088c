package io.drainer.mysql.checks.table;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Multimaps;
import io.drainer.mapping.Filter;
import io.drainer.model.error.Phrases;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.checks.facts.Inventory.Member;
import io.drainer.spi.Check;
import io.drainer.spi.Verdict;
import java.util.List;

/** A route into a name that an included table has as well mixes the two, although the rules show no merge. */
public record RoutesCheck(Filter filter, Inventory inventory) implements Check {
    @Override
    public Verdict judge() {
        List<String> mixed = Multimaps.index(inventory.members(), Member::target).asMap().entrySet().stream()
                .filter(target -> target.getValue().size() > 1
                        && !target.getValue().stream().map(Member::source).allMatch(filter::isMerged))
                .map(target -> "%s would both be written to %s"
                        .formatted(
                                target.getValue().stream()
                                        .map(member -> member.source().toString())
                                        .collect(joining(" and ")),
                                target.getKey()))
                .toList();
        return mixed.isEmpty()
                ? Verdict.pass("no route leads into the name of another table")
                : Verdict.fail(
                        "a route leads into the name of another table: " + Phrases.list(mixed, "; "),
                        "leave one of the two out of the filter, or route it elsewhere; or merge them, with a route from that name to itself");
    }
}
