package io.drainer.it.history.memory;

import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.it.history.Tally;
import io.drainer.model.error.OutageException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The fake downstream's locks. All are exclusive, and are held until the transaction or its connection ends. */
final class FakeLocks {
    private static final Duration LOCK_WAIT_TIMEOUT = Duration.ofSeconds(50);

    sealed interface Lock {}

    record OnRow(TableName table, int id) implements Lock {}

    /** It covers several rows, so that changes which do not depend on each other can still be in each other's way. */
    record OnGap(TableName table, int gap) implements Lock {}

    record OnCheckpoint(NodeId node) implements Lock {}

    record OnMark(NodeId node) implements Lock {}

    private final Tally tally;
    private final Map<Lock, FakeLane> holders = new HashMap<>();
    private final Map<FakeLane, Lock> waits = new HashMap<>();

    FakeLocks(Tally tally) {
        this.tally = tally;
    }

    boolean isHeld(Lock lock) {
        return holderOf(lock) != null;
    }

    /** Waits for the lock. A deadlock that the server can see costs this lane its transaction. */
    void take(FakeLane lane, Lock lock) {
        lane.requireOpen();
        FakeLane holder = holderOf(lock);
        if (holder != null && holder != lane) {
            if (leadsTo(holder, lane)) {
                tally.count(Tally.Event.DEADLOCK);
                lane.rollBack();
                throw new OutageException("deadlock", null);
            }
            tally.count(Tally.Event.LANE_WAITED_FOR_A_LOCK);
            tally.countIf(holder.batchNumber() > lane.batchNumber(), Tally.Event.LANE_BLOCKED_BY_A_LATER_ONE);
            await(lane, lock, holder);
            take(lane, lock);
        }
        holders.put(lock, lane);
    }

    private void await(FakeLane lane, Lock lock, FakeLane holder) {
        BooleanSupplier over = () -> holderOf(lock) != holder || !lane.isOpen();
        waits.put(lane, lock);
        try {
            if (holder.baton == lane.baton) {
                // A process has to sort out its own lanes. If it left that to the timeout, it would as good as hang.
                lane.baton.awaitThat(over);
            } else if (!lane.baton.awaitThat(over, LOCK_WAIT_TIMEOUT)) {
                throw new OutageException("lock wait timeout", null);
            }
        } finally {
            waits.remove(lane);
        }
    }

    /** Whether one lane waits for the other, through any number of others. */
    private boolean leadsTo(FakeLane from, FakeLane to) {
        FakeLane next = from;
        for (int hops = waits.size(); hops > 0 && next != null && next != to; hops--) {
            next = waits.containsKey(next) ? holderOf(waits.get(next)) : null;
        }
        return next == to;
    }

    private @Nullable FakeLane holderOf(Lock lock) {
        FakeLane holder = holders.get(lock);
        return holder != null && holder.isOpen() ? holder : null;
    }

    void release(FakeLane lane) {
        holders.values().removeIf(holder -> holder == lane);
    }
}
