package io.drainer.engine.verify.rows;

import com.google.common.collect.Lists;
import io.drainer.checkpoint.Position;
import io.drainer.engine.verify.lag.Window;
import io.drainer.engine.verify.rows.RowDifference.Kind;
import io.drainer.model.Row;
import io.drainer.model.Value;
import io.drainer.spi.verify.RowScanner;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The states that one key's row went through in a window, and the verdict on the row as the two sides showed it. The
 * downstream must hold the state that belongs to its position, which is what the upstream itself logged of that row.
 */
final class RowHistory {
    /** One change of the row. A null image is no row. */
    record Step(
            Position transaction,
            @Nullable Row before,
            @Nullable Row after) {}

    /** One value of one column. States share it for as long as nothing writes the column, even if no image shows it. */
    private static final class Version {
        Value logged = Value.ABSENT;

        @Nullable
        Long cell;
    }

    /** What the downstream's row lacks, if anything, against one pair of states. */
    record Shortfall(
            @Nullable Kind kind,
            List<String> columns,
            @Nullable String doubt) {
        static final Shortfall EQUAL = new Shortfall(null, List.of(), null);

        /** The downstream may be in either state, so the row is blamed for no more than the milder verdict says. */
        boolean isMilderThan(Shortfall other) {
            if ((doubt == null) != (other.doubt == null)) {
                return doubt != null;
            }
            return kind == other.kind && columns.size() < other.columns.size();
        }
    }

    private final Layout layout;
    private final RowScanner scanner;
    private final List<Step> steps;

    /** Before each step, and after the last. An empty state is no row. */
    private final List<Version[]> states = new ArrayList<>();

    RowHistory(Layout layout, RowScanner scanner, List<Step> steps) {
        this.layout = layout;
        this.scanner = scanner;
        this.steps = steps;
        states.add(unknownRow(!steps.isEmpty() && steps.get(0).before() != null));
        steps.forEach(step -> states.add(apply(states.get(states.size() - 1), step.before(), step.after())));
    }

    private Version[] unknownRow(boolean exists) {
        return Stream.generate(Version::new)
                .limit(exists ? layout.columns().size() : 0)
                .toArray(Version[]::new);
    }

    private Version[] apply(Version[] state, @Nullable Row before, @Nullable Row after) {
        for (int column = 0; before != null && column < state.length; column++) {
            if (!Layout.isWhole(state[column].logged)) {
                state[column].logged = before.get(layout.columns().get(column).place());
            }
        }
        if (after == null) {
            return new Version[0];
        }
        Version[] next = before == null || state.length == 0 ? unknownRow(true) : state.clone();
        for (int column = 0; column < next.length; column++) {
            int place = layout.columns().get(column).place();
            if (after.has(place)) {
                next[column] = new Version();
                next[column].logged = after.get(place);
            }
        }
        return next;
    }

    /** The rows are unequal. They are given as their cells, or empty where a side has no row. */
    Shortfall judge(Window window, long[] upstream, long[] downstream) {
        Version[] unchanged = unknownRow(upstream.length > 0);
        Shortfall plain = compare(unchanged, downstream, unchanged, upstream);
        if (steps.isEmpty()) {
            return plain;
        }
        List<Version[]> possible =
                states.subList(stepsWithin(window.downstreamFrom()), stepsWithin(window.downstreamTo()) + 1);
        Shortfall best = null;
        for (Version[] anchor : Lists.reverse(states)) {
            if (!fits(anchor, upstream)) {
                continue;
            }
            for (Version[] expected : possible) {
                Shortfall verdict = compare(expected, downstream, anchor, upstream);
                if (verdict.kind() == null) {
                    return verdict;
                }
                if (best == null || verdict.isMilderThan(best)) {
                    best = verdict;
                }
            }
        }
        return best != null
                ? best
                : new Shortfall(
                        plain.kind(), plain.columns(), "the upstream's row is none of those that its binlog shows");
    }

    private int stepsWithin(Position position) {
        return (int) steps.stream()
                .takeWhile(step -> position.covers(step.transaction()))
                .count();
    }

    private boolean fits(Version[] state, long[] row) {
        return state.length == row.length
                && IntStream.range(0, row.length)
                        .allMatch(
                                column -> !Layout.isWhole(state[column].logged) || cell(state, column) == row[column]);
    }

    /** {@code anchor} is the state that the upstream's row was in. */
    private Shortfall compare(Version[] expected, long[] downstream, Version[] anchor, long[] upstream) {
        if (expected.length != downstream.length) {
            return new Shortfall(downstream.length == 0 ? Kind.MISSING : Kind.EXTRA, List.of(), null);
        }
        List<String> wrong = new ArrayList<>();
        List<String> unknown = new ArrayList<>();
        for (int column = 0; column < expected.length; column++) {
            String name = layout.columns().get(column).name();
            if (Layout.isWhole(expected[column].logged)) {
                if (cell(expected, column) != downstream[column]) {
                    wrong.add(name);
                }
            } else if (upstream.length == 0 || upstream[column] != downstream[column]) {
                boolean unwritten = anchor.length > 0 && anchor[column] == expected[column];
                (unwritten ? wrong : unknown).add(name);
            }
        }
        if (!wrong.isEmpty()) {
            return new Shortfall(Kind.CHANGED, wrong, null);
        }
        String doubt = "the binlog's partial row images do not show what the row held at the node's position";
        return unknown.isEmpty() ? Shortfall.EQUAL : new Shortfall(Kind.CHANGED, unknown, doubt);
    }

    private long cell(Version[] state, int column) {
        Version version = state[column];
        if (version.cell == null) {
            version.cell = scanner.loggedCell(layout.columns().get(column), version.logged);
        }
        return version.cell;
    }
}
