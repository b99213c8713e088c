package io.drainer.engine.node;

import com.google.common.base.Ticker;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.StoreException;
import java.time.Duration;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts a node's figures into the store for {@code status}, when they have changed. They are only for people, so no failure
 * of the store stops the node here. For one thread.
 */
final class FigurePublisher {
    private static final Logger LOG = LoggerFactory.getLogger(FigurePublisher.class);

    /** A store that is restored or fails over can go back to older figures, of which nothing would tell. */
    private static final Duration REPEAT_AFTER = Duration.ofMinutes(1);

    private final CheckpointStore store;
    private final Lease lease;
    private final Ticker ticker;

    private Map<String, Long> last = Map.of();
    private long lastAt;
    private boolean warned;

    FigurePublisher(CheckpointStore store, Lease lease, Ticker ticker) {
        this.store = store;
        this.lease = lease;
        this.ticker = ticker;
    }

    void offer(Map<String, Long> figures) {
        if (figures.equals(last) && ticker.read() - lastAt < REPEAT_AFTER.toNanos()) {
            return;
        }
        last = figures;
        lastAt = ticker.read();
        try {
            store.publishFigures(lease, figures);
        } catch (StoreException.Unusable e) {
            if (!warned) {
                LOG.warn("Going on, but 'status' cannot show this node's lanes: {}.", e.getMessage());
                warned = true;
            }
        } catch (StoreException e) {
            // The write may or may not have happened. If the lease has ended, its next renewal says so.
            last = Map.of();
            LOG.debug("Could not publish the node's figures", e);
        }
    }
}
