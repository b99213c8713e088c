package io.drainer.mysql.sink.rows;

import static java.util.Objects.requireNonNull;

import io.drainer.mysql.sink.plan.Plan;
import io.drainer.mysql.sink.plan.WriteStep;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The statements of a {@link Script} that run ahead, or those that run in turn, and the steps that they were written from. */
final class ScriptPart {
    /** Steps that share no statement with others, so that sending can pause before them. */
    record Piece(Plan.StepGroup<Target> group, int firstRow, int firstStatement) {}

    final List<Packet.Statement> statements = new ArrayList<>();

    /** By their first rows. */
    private final NavigableMap<Integer, Piece> pieces = new TreeMap<>();

    private int rows;

    /** Notes that the statements of this group come next. */
    void begin(Plan.StepGroup<Target> group) {
        pieces.put(rows, new Piece(group, rows, statements.size()));
        rows += group.steps().size();
    }

    int rows() {
        return rows;
    }

    /** The first piece that does not begin before this row. */
    Optional<Piece> pieceFrom(int row) {
        return Optional.ofNullable(pieces.ceilingEntry(row)).map(Map.Entry::getValue);
    }

    /** The steps from one row to before another. */
    List<Plan.StepGroup<Target>> between(int from, int to) {
        List<Plan.StepGroup<Target>> groups = new ArrayList<>();
        for (Piece piece :
                pieces.subMap(requireNonNull(pieces.floorKey(from)), to).values()) {
            List<WriteStep> steps = piece.group.steps();
            int first = Math.max(0, from - piece.firstRow);
            int end = Math.min(steps.size(), to - piece.firstRow);
            groups.add(partOf(piece.group, steps.subList(first, end)));
        }
        return groups;
    }

    static Plan.StepGroup<Target> partOf(Plan.StepGroup<Target> group, List<WriteStep> steps) {
        return new Plan.StepGroup<>(group.table(), group.kind(), group.cascades(), group.inTurn(), steps);
    }
}
