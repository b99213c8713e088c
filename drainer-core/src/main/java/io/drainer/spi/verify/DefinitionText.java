package io.drainer.spi.verify;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A table or view as lines of text, which are the same on a correct replica.
 *
 * @param holdsRows false for a view, and for a table that only shows the rows of others
 * @param columns in their order; none for a view
 * @param rest keys, constraints, options and partitions, whose order depends on the table's history
 * @param details by phrases such as "the default of `a`". One is compared only if both sides state it.
 * @param formulas by such phrases too. One that only one side has is a difference.
 * @param leftOut the kinds of things in it that cannot be compared with this downstream, such as "partitions"
 * @param obstacles {@linkplain Pairing.Restated why} a node cannot create it downstream
 */
public record DefinitionText(
        boolean isView,
        boolean holdsRows,
        List<String> columns,
        Set<String> rest,
        Map<String, String> details,
        Map<String, Formula> formulas,
        Set<String> leftOut,
        List<String> obstacles) {
    private static final Formula NONE = Formula.exactly("none");

    /** One that is all in its lines. */
    public DefinitionText(boolean isView, boolean holdsRows, List<String> columns, Set<String> rest) {
        this(isView, holdsRows, columns, rest, Map.of(), Map.of(), Set.of(), List.of());
    }

    /** This is the upstream's. Each difference is a phrase. */
    public List<String> differencesFrom(DefinitionText downstream) {
        if (isView != downstream.isView) {
            return List.of(
                    isView ? "a view upstream, and a table downstream" : "a table upstream, and a view downstream");
        }
        List<String> differences = new ArrayList<>();
        Sets.difference(lines(), downstream.lines()).forEach(line -> differences.add("only upstream: " + line));
        Sets.difference(downstream.lines(), lines()).forEach(line -> differences.add("only downstream: " + line));
        if (differences.isEmpty() && !columns.equals(downstream.columns)) {
            differences.add("the columns are in another order");
        }
        details.forEach((detail, own) -> {
            String other = downstream.details.getOrDefault(detail, own);
            if (!own.equals(other)) {
                differences.add(describe(detail, own, other));
            }
        });
        for (String subject : Sets.union(formulas.keySet(), downstream.formulas.keySet())) {
            Formula own = formulas.getOrDefault(subject, NONE);
            Formula other = downstream.formulas.getOrDefault(subject, NONE);
            if (own.surelyDiffersFrom(other)) {
                differences.add(describe(subject, own.text(), other.text()));
            }
        }
        return differences;
    }

    /** The formulas that are printed differently downstream, and may mean the same. */
    public List<String> undecidedAgainst(DefinitionText downstream) {
        List<String> undecided = new ArrayList<>();
        formulas.forEach((subject, own) -> {
            Formula other = downstream.formulas.getOrDefault(subject, NONE);
            if (!own.text().equals(other.text()) && !own.surelyDiffersFrom(other)) {
                undecided.add(subject);
            }
        });
        return undecided;
    }

    private static String describe(String subject, String upstream, String downstream) {
        return "%s is %s upstream, and %s downstream".formatted(subject, upstream, downstream);
    }

    private Set<String> lines() {
        return ImmutableSet.<String>builder().addAll(columns).addAll(rest).build();
    }
}
