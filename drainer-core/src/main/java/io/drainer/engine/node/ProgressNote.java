package io.drainer.engine.node;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.StoreException;
import io.drainer.engine.node.health.Vitals;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.state.CheckpointText;
import io.drainer.state.ResumeState;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A note in data-dir of how far a node has applied and received. It is renewed about once a second, and may be stale or
 * lost, so it never decides what is applied. It tells a node where to receive from while the store is down, and tells
 * {@code recover} what a relay log cannot show itself: that its end is missing. For one thread.
 */
final class ProgressNote {
    private static final Logger LOG = LoggerFactory.getLogger(ProgressNote.class);

    private final NodeParts node;
    private final Supplier<Optional<String>> seenDownstreamId;
    private @Nullable Progress applied;
    private @Nullable Position received;
    private String downstreamId = "";
    private String written = "";

    /** Empty until it is {@linkplain #read read}. */
    ProgressNote(NodeParts node, Supplier<Optional<String>> seenDownstreamId) {
        this.node = node;
        this.seenDownstreamId = seenDownstreamId;
    }

    /** To be called once no other process can write the note. */
    void read() {
        try {
            written = node.folder().readProgress().orElse("");
            List<String> lines = Splitter.on('\n').splitToList(written);
            if (lines.size() > 3) {
                applied = ResumeState.of(node.id(), CheckpointText.parse(node.id(), lines.get(0)))
                        .progress();
                include(Position.parse(lines.get(1)));
                downstreamId = lines.get(2);
            }
        } catch (DrainerException | StoreException.Unusable | IllegalArgumentException e) {
            LOG.debug("Could not read how far the node had got", e);
        }
    }

    Optional<Progress> applied() {
        return Optional.ofNullable(applied);
    }

    /** The downstream's identity when it was last reached, which {@link EchoGuard} needs while it is down. */
    Optional<String> downstreamId() {
        return Optional.of(downstreamId).filter(id -> !id.isEmpty());
    }

    /** The furthest that a relay log of the node is known to have reached. */
    @Nullable
    Position received() {
        return received;
    }

    /** Takes in the end of a relay log, unless one of the same history has reached further. */
    void include(@Nullable Position end) {
        if (end != null && (received == null || !received.covers(end))) {
            received = end;
        }
    }

    /** Brings the file up to date, if a relay log is open. */
    void renew(Vitals vitals) {
        Progress end = vitals.received();
        if (end == null) {
            return;
        }
        if (applied != null && !applied.upstreamId().equals(end.upstreamId())) {
            // Offsets of another server say nothing of this one's.
            received = null;
        }
        include(end.position());
        applied = requireNonNullElse(vitals.applied(), requireNonNullElse(applied, end));
        downstreamId = seenDownstreamId.get().orElse(downstreamId);
        String text = CheckpointText.print(ResumeState.at(applied).toCheckpoint()) + "\n" + received + "\n"
                + downstreamId + "\n";
        try {
            if (!text.equals(written)) {
                node.folder().writeProgress(text);
                written = text;
            }
        } catch (DrainerException e) {
            // A full disk must not keep the relay log from being applied.
            LOG.debug("Could not note how far the node has got", e);
        }
    }
}
