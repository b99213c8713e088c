package io.drainer.engine.apply;

import io.drainer.model.error.OutageException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The calls by which a process changes a store or a downstream. One of them can fail, just before or after it acts. */
final class Steps {
    /** Unwinds a process that has died. It is an Error so that no handler of the product gets to run. */
    static final class Crash extends Error {}

    enum Failure {
        CRASH,
        OUTAGE
    }

    /** Such as "after commit". */
    final List<String> failed = new ArrayList<>();

    private Predicate<String> failsAt = step -> false;
    private Failure failure = Failure.CRASH;
    private boolean insideStep;

    void failAt(String step, Failure how) {
        failsAt = step::equals;
        failure = how;
    }

    /** Counted from now on, and from 0. */
    void failAt(int number, Failure how) {
        int[] passed = {0};
        failsAt = step -> passed[0]++ == number;
        failure = how;
    }

    /** What the action does in turn is part of this one step, as the save of a checkpoint is of a commit. */
    void take(String name, Runnable action) {
        if (insideStep) {
            action.run();
            return;
        }
        pass("before " + name);
        insideStep = true;
        try {
            action.run();
        } finally {
            insideStep = false;
        }
        pass("after " + name);
    }

    private void pass(String step) {
        if (failsAt.test(step)) {
            failed.add(step);
            failsAt = any -> false;
            if (failure == Failure.CRASH) {
                throw new Crash();
            }
            throw new OutageException(step, null);
        }
    }
}
