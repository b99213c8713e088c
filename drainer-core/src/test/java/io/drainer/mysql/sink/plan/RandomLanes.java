package io.drainer.mysql.sink.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Runs batches beside each other, a step at a time and in random order, and rolls some back. It is stricter than a server,
 * where a step would wait for another's lock: here each step meets what all uncommitted ones have done, and must succeed.
 */
final class RandomLanes {
    private record Done(PlannedBatch batch, PlannedBatch.Placed step) {}

    private final Random random;
    /** What a reader sees. */
    private final LinkedTables committed;
    /** The same with the uncommitted steps. */
    private LinkedTables written;

    /** From the oldest to the newest. */
    private final List<PlannedBatch> running = new ArrayList<>();
    /** Their steps, in the order in which they have run. */
    private final List<Done> done = new ArrayList<>();

    RandomLanes(Random random, LinkedTables tables) {
        this.random = random;
        this.committed = tables;
        this.written = tables.copy();
    }

    List<PlannedBatch> uncommitted() {
        return List.copyOf(running);
    }

    void launch(PlannedBatch batch) {
        running.add(batch);
    }

    /** Works until no more than so many batches are uncommitted. */
    void runUntilAtMost(int batches) {
        while (running.size() > batches) {
            int lane = random.nextInt(running.size());
            PlannedBatch batch = running.get(lane);
            if (lane > 0 && random.nextInt(10) == 0) {
                rollBack(batch);
            } else {
                advance(batch, lane == 0, random.nextBoolean() ? 1 : 1 + random.nextInt(16));
            }
        }
    }

    private void advance(PlannedBatch batch, boolean hasTurn, int count) {
        List<PlannedBatch.Placed> steps = new ArrayList<>(batch.ahead);
        if (hasTurn) {
            steps.addAll(batch.inTurn);
        }
        int next = (int) done.stream().filter(each -> each.batch == batch).count();
        for (PlannedBatch.Placed step : steps.subList(next, Math.min(steps.size(), next + count))) {
            step.applyTo(written);
            done.add(new Done(batch, step));
        }
        if (hasTurn && next + count > steps.size()) {
            steps.forEach(step -> step.applyTo(committed));
            committed.assertSameAs(batch.expected);
            done.removeIf(each -> each.batch == batch);
            running.remove(0);
            if (done.isEmpty()) {
                written.assertSameAs(batch.expected);
            }
        }
    }

    /** The steps of the other batches must not have needed those that are taken back. */
    private void rollBack(PlannedBatch batch) {
        done.removeIf(each -> each.batch == batch);
        written = committed.copy();
        done.forEach(each -> each.step.applyTo(written));
    }
}
