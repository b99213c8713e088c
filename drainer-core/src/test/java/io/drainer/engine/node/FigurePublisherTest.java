package io.drainer.engine.node;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import io.drainer.checkpoint.InMemoryCheckpointStore;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.StoreException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class FigurePublisherTest {
    private static final Lease LEASE = new Lease(new NodeId("orders"), 1);

    private final List<Long> attempts = new ArrayList<>();
    private @Nullable StoreException failure;
    private long nanos;

    private final FigurePublisher publisher = new FigurePublisher(
            new InMemoryCheckpointStore(InstantSource.system()) {
                @Override
                public synchronized void publishFigures(Lease lease, Map<String, Long> figures) {
                    attempts.addAll(figures.values());
                    if (failure != null) {
                        throw failure;
                    }
                }
            },
            LEASE,
            new Ticker() {
                @Override
                public long read() {
                    return nanos;
                }
            });

    private void offerFor(int seconds, long lanes) {
        for (int second = 0; second < seconds; second++) {
            publisher.offer(Map.of("lanes", lanes));
            nanos += Duration.ofSeconds(1).toNanos();
        }
    }

    @Test
    void writesAChangeAtOnceAndOtherwiseOnceAMinute() {
        offerFor(2, 16);
        offerFor(60, 1);
        assertThat(attempts).containsExactly(16L, 1L);

        offerFor(1, 1);
        assertThat(attempts).containsExactly(16L, 1L, 1L);
    }

    @Test
    void aWriteInDoubtIsOverwrittenEvenWithTheFiguresBeforeIt() {
        offerFor(1, 1);
        failure = new StoreException.Unavailable("the reply is lost", null);
        offerFor(2, 16);
        failure = null;
        offerFor(2, 1);

        assertThat(attempts).containsExactly(1L, 16L, 16L, 1L);
    }

    @Test
    void aRefusalNeitherStopsTheNodeNorIsRepeatedEverySecond() {
        failure = new StoreException.Unusable("no such table", null);
        offerFor(5, 1);
        failure = new StoreException.Fenced(LEASE.node(), LEASE.epoch());
        offerFor(1, 0);

        assertThat(attempts).containsExactly(1L, 0L);
    }
}
