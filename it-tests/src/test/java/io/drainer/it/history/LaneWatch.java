package io.drainer.it.history;

import com.google.common.collect.Lists;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointWriter;
import io.drainer.model.Entry;
import io.drainer.spi.Lane;
import io.drainer.spi.LaneWrite;
import io.drainer.spi.Lanes;
import io.drainer.spi.WriteMode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds the lanes of one session to their order, and counts what they do. A batch that acts before its turn often does no harm,
 * or meets a conditional save and is applied again, so the tables alone would seldom show it.
 */
final class LaneWatch implements Lanes {
    private final Lanes lanes;
    private final Tally tally;

    /** In the order of the relay log. */
    private final Deque<WatchedWrite> uncommitted = new ArrayDeque<>();

    LaneWatch(Lanes lanes, Tally tally) {
        this.lanes = lanes;
        this.tally = tally;
    }

    /** How many lanes have a batch that is begun and not committed. */
    long busyLanes() {
        return uncommitted.stream().filter(write -> write.begun).count();
    }

    @Override
    public Lane first() {
        return new WatchedLane(lanes.first(), false);
    }

    @Override
    public Lane open(int slot) {
        return new WatchedLane(lanes.open(slot), true);
    }

    @Override
    public LaneWrite prepare(List<Entry.Rows> rows, WriteMode mode, List<LaneWrite> earlier) {
        WatchedWrite write = new WatchedWrite(
                lanes.prepare(rows, mode, Lists.transform(earlier, each -> ((WatchedWrite) each).write)));
        uncommitted.add(write);
        return write;
    }

    private final class WatchedWrite implements LaneWrite {
        final LaneWrite write;
        boolean begun;

        WatchedWrite(LaneWrite write) {
            this.write = write;
        }

        @Override
        public double shareAhead() {
            return write.shareAhead();
        }

        @Override
        public void runAhead(Lane lane) {
            WatchedLane watched = (WatchedLane) lane;
            Promises.require(watched.batch == null, () -> "IN TURN: a batch began on a lane that has another");
            watched.batch = this;
            begun = true;
            if (busyLanes() >= 2) {
                tally.count(Tally.Event.LANES_OVERLAPPED);
                tally.countIf(busyLanes() >= 4, Tally.Event.FOUR_LANES_OVERLAPPED);
                tally.countIf(shareAhead() < 1, Tally.Event.PART_OF_A_BATCH_HELD_BACK);
            }
            write.runAhead(watched.lane);
        }

        @Override
        public void runInTurn(Lane lane) {
            requireTurn("wrote what was held back");
            write.runInTurn(((WatchedLane) lane).lane);
        }

        void requireTurn(String deed) {
            Promises.require(
                    uncommitted.peek() == this,
                    () -> "IN TURN: a batch %s before an earlier one was committed".formatted(deed));
        }
    }

    private final class WatchedLane implements Lane {
        final Lane lane;
        private final boolean further;

        @Nullable
        WatchedWrite batch;

        WatchedLane(Lane lane, boolean further) {
            this.lane = lane;
            this.further = further;
        }

        private WatchedWrite batch() {
            if (batch == null) {
                throw new AssertionError("IN TURN: a lane ends a batch that it has not written, or has rolled back");
            }
            return batch;
        }

        @Override
        public CheckpointWriter join(CheckpointStore store) {
            batch().requireTurn("saved its checkpoint");
            tally.countIf(further, Tally.Event.CHECKPOINT_ON_A_FURTHER_LANE);
            return lane.join(store);
        }

        @Override
        public void mark(@Nullable String replaced, String stamp, Checkpoint next) {
            batch().requireTurn("wrote its mark");
            tally.countIf(further, Tally.Event.MARK_ON_A_FURTHER_LANE);
            lane.mark(replaced, stamp, next);
        }

        @Override
        public void commit() {
            batch().requireTurn("committed");
            lane.commit();
            uncommitted.remove();
            batch = null;
        }

        @Override
        public void rollBack() {
            tally.count(Tally.Event.LANE_GAVE_WAY);
            batch().begun = false;
            batch = null;
            lane.rollBack();
        }

        @Override
        public boolean inTransaction() {
            return lane.inTransaction();
        }

        @Override
        public void ping(@Nullable String stamp) {
            lane.ping(stamp);
        }

        @Override
        public void abort() {
            lane.abort();
        }

        @Override
        public void close() {
            Promises.require(batch == null, () -> "IN TURN: a lane was closed as idle in the middle of a batch");
            tally.count(Tally.Event.IDLE_LANE_CLOSED);
            lane.close();
        }
    }
}
