package io.drainer.engine.verify.rows;

import io.drainer.engine.verify.lag.Finding;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;

/** What the comparison of one table's rows has found so far. */
public final class RowReport {
    /** What would keep a new copy from making the table equal. */
    public enum LastingCause {
        /** Two of the tables that are merged hold the same key. */
        KEYS_COLLIDE,
        /** An ENUM or SET lacks a member downstream, or has it under another number. */
        MEMBERS_DIFFER
    }

    /** Past this many the remedy is the same, so the rest of the table is not read. */
    static final int MOST_ROWS = 100;

    private final LongConsumer progress;
    private final List<RowDifference> differences = new ArrayList<>();
    private final List<RowDifference> unsettled = new ArrayList<>();
    private final Set<String> doubts = new LinkedHashSet<>();
    private final Set<LastingCause> obstacles = EnumSet.noneOf(LastingCause.class);
    private long rows;
    private boolean differs;
    private boolean finished;
    private boolean cutShort;

    /** {@code progress} is told of each number of upstream rows that has been compared. */
    public RowReport(LongConsumer progress) {
        this.progress = progress;
    }

    void count(long more) {
        rows += more;
        progress.accept(more);
    }

    void add(Finding<RowDifference> finding) {
        differs |= finding.certain();
        if (finding.doubt() != null) {
            doubts.add(finding.doubt());
        }
        List<RowDifference> list = finding.certain() ? differences : unsettled;
        if (list.size() < MOST_ROWS) {
            list.add(finding.what());
        } else {
            cutShort = true;
        }
    }

    /** Forgets the rows, for another method to compare them all. */
    void startAgain() {
        count(-rows);
        differences.clear();
        unsettled.clear();
        doubts.clear();
        differs = false;
        cutShort = false;
    }

    void differsSomewhere() {
        differs = true;
    }

    void note(LastingCause obstacle) {
        obstacles.add(obstacle);
    }

    public boolean has(LastingCause obstacle) {
        return obstacles.contains(obstacle);
    }

    /** Records why the comparison could not go on. */
    public void giveUp(String reason) {
        doubts.add(reason);
    }

    boolean isFull() {
        return cutShort;
    }

    void finish() {
        finished = true;
    }

    public long rows() {
        return rows;
    }

    public boolean differs() {
        return differs;
    }

    /** Whether every row was compared, and every one that differs is named. */
    public boolean complete() {
        return finished && !cutShort;
    }

    public List<RowDifference> differences() {
        return List.copyOf(differences);
    }

    public List<RowDifference> unsettled() {
        return List.copyOf(unsettled);
    }

    public List<String> doubts() {
        return List.copyOf(doubts);
    }
}
