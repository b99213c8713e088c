package io.drainer.mysql.sink.rows;

import io.drainer.mysql.sink.plan.Plan;
import io.drainer.mysql.sink.plan.WriteStep;
import io.drainer.spi.PiecewiseWrite;
import java.util.ArrayList;
import java.util.List;

/** Consecutive steps of a {@link Script} that share no statement with others, and so can be sent on their own. */
final class Piece {
    private final List<Plan.StepGroup<Target>> groups = new ArrayList<>();
    private int rows;

    boolean hasRoomFor(Plan.StepGroup<Target> group) {
        return rows + group.steps().size() <= PiecewiseWrite.PIECE_ROWS;
    }

    void add(Plan.StepGroup<Target> group) {
        groups.add(group);
        rows += group.steps().size();
    }

    int rows() {
        return rows;
    }

    /** Its steps from one to before another, which may both lie outside it. */
    List<Plan.StepGroup<Target>> between(int from, int to) {
        List<Plan.StepGroup<Target>> found = new ArrayList<>();
        int start = 0;
        for (Plan.StepGroup<Target> group : groups) {
            int first = Math.max(0, from - start);
            int end = Math.min(group.steps().size(), to - start);
            if (first < end) {
                found.add(partOf(group, group.steps().subList(first, end)));
            }
            start += group.steps().size();
        }
        return found;
    }

    static Plan.StepGroup<Target> partOf(Plan.StepGroup<Target> group, List<WriteStep> steps) {
        return new Plan.StepGroup<>(group.table(), group.kind(), group.cascades(), group.inTurn(), steps);
    }
}
