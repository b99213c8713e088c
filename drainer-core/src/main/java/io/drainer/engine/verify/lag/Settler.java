package io.drainer.engine.verify.lag;

import static java.util.Objects.requireNonNullElse;

import io.drainer.checkpoint.Position;
import io.drainer.model.Progress;
import io.drainer.spi.verify.Unsettled;
import io.drainer.state.ResumeState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Looks at a suspect part of one table until it is settled.
 *
 * <ul>
 *   <li>What one look finds equal, or explains by the binlog, is equal.
 *   <li>What two looks in a row are certain of differs. One is not enough, because MySQL does not publish a position in
 *       the same instant as it makes the rows visible.
 *   <li>The rest is looked at again for as long as {@link Patience} allows, and then returned with its doubt.
 * </ul>
 */
public final class Settler {
    /**
     * The time of one look.
     *
     * @param from where the node stood when it began
     * @param confirms whether the look before this one was certain of something
     */
    public record Moment(NodeWatch node, Progress floor, Position from, boolean confirms) {
        /** To be called once the snapshots of both sides have been taken. */
        public Window window() {
            ResumeState now = node.checkpoint();
            Position head = upstreamHead();
            Position to = now.progress().position();
            // A store outside the downstream records a batch's end before the commit, and moves the position after it.
            if (now.replay() != null) {
                to = to.plus(requireNonNullElse(now.replay().through(), head));
            }
            return new Window(floor, from, to, head);
        }

        public Position upstreamHead() {
            return node.source().head(from);
        }
    }

    private final NodeWatch node;
    private final Runnable beforeRetry;
    private Duration wait;

    /** {@code beforeRetry} throws if another look would be pointless. */
    public Settler(NodeWatch node, Duration wait, Runnable beforeRetry) {
        this.node = node;
        this.wait = wait;
        this.beforeRetry = beforeRetry;
    }

    /**
     * Returns what differs, and what is still in doubt.
     *
     * @param look reads both sides once, and returns what differs, each under a key that is the same at every look
     * @throws Unsettled if the last look did
     */
    public <K, T> List<Finding<T>> settle(Function<Moment, Map<K, Finding<T>>> look) {
        Patience patience = new Patience(node, wait);
        List<Finding<T>> settled = new ArrayList<>();
        Map<K, Finding<T>> open = null;
        Progress earlier = null;
        while (true) {
            Progress now = node.checkpoint().progress();
            boolean confirms =
                    earlier != null && open != null && open.values().stream().anyMatch(Finding::certain);
            try {
                Map<K, Finding<T>> found =
                        look.apply(new Moment(node, requireNonNullElse(earlier, now), now.position(), confirms));
                open = narrow(open, found, confirms, settled);
                earlier = now;
            } catch (Unsettled e) {
                earlier = null;
                if (!patience.tryAgain()) {
                    throw e;
                }
                beforeRetry.run();
                continue;
            }
            if (open.isEmpty()) {
                return settled;
            }
            if (!patience.tryAgain()) {
                // One wait for each table, and not one for each of its chunks.
                wait = Duration.ZERO;
                open.values()
                        .forEach(finding -> settled.add(new Finding<>(
                                finding.what(),
                                requireNonNullElse(finding.doubt(), "no second look confirmed the difference"))));
                return settled;
            }
            beforeRetry.run();
        }
    }

    private static <K, T> Map<K, Finding<T>> narrow(
            @Nullable Map<K, Finding<T>> open, Map<K, Finding<T>> found, boolean confirms, List<Finding<T>> settled) {
        if (open == null) {
            return found;
        }
        Map<K, Finding<T>> left = new LinkedHashMap<>();
        found.forEach((key, finding) -> {
            Finding<T> before = open.get(key);
            if (before != null && confirms && before.certain() && finding.certain()) {
                settled.add(finding);
            } else if (before != null) {
                left.put(key, finding);
            }
        });
        return left;
    }
}
