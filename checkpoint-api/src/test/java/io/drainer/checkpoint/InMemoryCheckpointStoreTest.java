package io.drainer.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class InMemoryCheckpointStoreTest extends FiguresStoreContract {
    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
    private final CheckpointStore shared =
            new InMemoryCheckpointStore(() -> now.updateAndGet(time -> time.plusMillis(1)));

    @Override
    protected CheckpointStore openStore() {
        return shared;
    }

    @Override
    protected boolean storageIsUntouched() {
        return shared.nodes().isEmpty();
    }

    @Test
    void aSilentOwnerIsLostAfterOnePeriodUnlessItReleasedTheLease() {
        Lease lease = takeOver(ORDERS);
        assertThat(record(ORDERS).lost()).isFalse();
        now.updateAndGet(time -> time.plus(Lease.PERIOD));
        assertThat(record(ORDERS).lost()).isTrue();

        store().renew(lease, Report.of(NodeState.STOPPED));
        now.updateAndGet(time -> time.plus(Lease.PERIOD));
        assertThat(record(ORDERS).lost()).isFalse();
    }
}
