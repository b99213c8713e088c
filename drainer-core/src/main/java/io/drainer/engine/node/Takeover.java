package io.drainer.engine.node;

import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeRecord;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.StoreException;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.spi.DownstreamConnection;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a node-id, once its owner is gone. That is known in one of three ways: the owner released its lease; it ran in
 * our data-dir and its file lock is free; or we have watched its lease go unrenewed for a whole period during which the
 * store was reachable and writable, so that a live owner could have renewed it.
 *
 * <p>A wrong guess costs only availability. Safety rests on ending the owner's connection and raising the epoch.
 */
public final class Takeover {
    private static final Logger LOG = LoggerFactory.getLogger(Takeover.class);

    /** How often to call {@link #attempt}. */
    public static final Duration POLL = Duration.ofMillis(200);

    /** A longer gap between two looks means that the store, or this process, stood still. */
    private static final Duration LONGEST_GAP = Duration.ofSeconds(2);

    private final NodeParts node;
    private final boolean standby;
    private final boolean needsRelay;

    private @Nullable NodeRecord watched;
    private long watchedSince;
    private long lastLook;
    private boolean expired;
    private long announcedEpoch;
    private @Nullable Position receivedBefore;

    /**
     * A standby waits for a live owner to go; anyone else is refused.
     *
     * @param needsRelay refuses to succeed an owner whose relay log is elsewhere, and of unknown length
     */
    public Takeover(NodeParts node, boolean standby, boolean needsRelay) {
        this.node = node;
        this.standby = standby;
        this.needsRelay = needsRelay;
    }

    /** Returns the lease, or nothing if it is too early to say. */
    public Optional<Lease> attempt() {
        try {
            Optional<NodeRecord> record = node.store().node(node.id());
            record.map(found -> found.report().received()).ifPresent(end -> receivedBefore = end);
            if (record.isEmpty() || record.get().report().state().released()) {
                return Optional.of(acquire(record.map(NodeRecord::epoch).orElse(0L)));
            }
            if (!node.folder().ownerLock.provesDead(record.get()) && !hasExpired(record.get())) {
                return Optional.empty();
            }
            if (needsRelay && !node.folder().showsAnEarlierRun()) {
                throw relayIsElsewhere(record.get());
            }
            // First, because a frozen owner's open transaction may hold the very row that the new epoch goes in.
            try (DownstreamConnection unused = node.sink().connect(node.id())) {
                return Optional.of(acquire(record.get().epoch()));
            }
        } catch (StoreException.Fenced lostTheRace) {
            watched = null;
            return Optional.empty();
        } catch (StoreException.Unavailable e) {
            watched = null;
            throw e;
        }
    }

    private DrainerException relayIsElsewhere(NodeRecord record) {
        return new DrainerException(
                ErrorCode.RELAY_UNUSABLE,
                "node %s has no relay log in %s, where it has never run, and %s ended without saying how far it had received"
                        .formatted(node.id(), node.folder().relays.parent(), record.owner()),
                "recover on that machine, with the data-dir that the node ran with; if that is lost, nothing more can be"
                        + " applied, and 'drainer checkpoint show' prints the position");
    }

    /** Where the last owner said that its relay log ended. Taking the node-id wipes that from the store. */
    @Nullable
    Position receivedBefore() {
        return receivedBefore;
    }

    private Lease acquire(long seenEpoch) {
        node.folder().relays.noteExisting();
        Lease lease = node.store().acquire(node.id(), seenEpoch, node.owner());
        node.folder().ownerLock.take(lease.epoch(), node.owner());
        return lease;
    }

    private boolean hasExpired(NodeRecord record) {
        if (announcedEpoch != record.epoch()) {
            announcedEpoch = record.epoch();
            LOG.info(
                    standby ? "Standing by: node {} is run by {}." : "Node {} was last run by {}. Watching its lease.",
                    node.id(),
                    record.owner());
        }
        node.store().requireWritable();
        long now = node.ticker().read();
        boolean renewed = watched != null
                && (watched.epoch() != record.epoch() || !watched.renewedAt().equals(record.renewedAt()));
        if (renewed && !standby) {
            throw new DrainerException(
                    ErrorCode.NODE_IN_USE,
                    "node %s is being run by %s, in epoch %d".formatted(node.id(), record.owner(), record.epoch()),
                    "stop that process first; or wait for it with 'drainer run --standby'; or, for another job, choose another node-id");
        }
        if (watched == null || renewed || (!expired && now - lastLook > LONGEST_GAP.toNanos())) {
            watched = record;
            watchedSince = now;
        }
        lastLook = now;
        expired = now - watchedSince >= Lease.PERIOD.toNanos();
        return expired;
    }
}
