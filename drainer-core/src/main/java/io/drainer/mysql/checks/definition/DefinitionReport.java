package io.drainer.mysql.checks.definition;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Ordering;
import com.google.common.collect.SetMultimap;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.spi.check.Verdict;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** All that stands in the way of the definitions. Nothing is left out of it, since it is the report before an upgrade. */
final class DefinitionReport {
    /** More objects than this with one problem share a line. */
    private static final int MOST_REPEATS = 3;

    private final SetMultimap<Obstacle, String> objects = LinkedHashMultimap.create();

    /** @param object such as "the table shop.orders" */
    void add(String object, Obstacle obstacle) {
        objects.put(obstacle, object);
    }

    /** Each problem has a line, and those that would stop the node come first. */
    Verdict verdict(CheckedServer downstream) {
        if (objects.isEmpty()) {
            return Verdict.pass("the downstream has what the definitions that are still to come need");
        }
        boolean fails = objects.keySet().stream().anyMatch(Obstacle::certain);
        List<String> lines = new ArrayList<>();
        Set<String> statements = new LinkedHashSet<>();
        Set<String> advice = new LinkedHashSet<>();
        for (Obstacle obstacle :
                Ordering.natural().reverse().onResultOf(Obstacle::certain).sortedCopy(objects.keySet())) {
            String mark = fails && !obstacle.certain() ? "(warning) " : "";
            lines(obstacle).forEach(line -> lines.add(mark + line));
            (obstacle.isSql() ? statements : advice).add(obstacle.remedy());
        }
        String message = String.join(";\n", lines);
        String fix = statements.isEmpty() ? String.join(";\n", advice) : Fixes.on(downstream, statements, advice);
        return fails ? Verdict.fail(message, fix) : Verdict.warn(message, fix);
    }

    private List<String> lines(Obstacle obstacle) {
        List<String> names = List.copyOf(objects.get(obstacle));
        return names.size() <= MOST_REPEATS
                ? Lists.transform(names, name -> name + " " + obstacle.problem())
                : List.of("%s %s; likewise %s"
                        .formatted(
                                names.get(0), obstacle.problem(), String.join(", ", names.subList(1, names.size()))));
    }
}
