package io.drainer.engine.node.health;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.base.Ticker;
import com.google.common.collect.ImmutableMap;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Report;
import io.drainer.engine.apply.ApplyListener;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.relay.RelayLog;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a running node is doing. Written by the receiver and the applier, and read by whoever reports. */
public final class Vitals implements ApplyListener {
    public final Outage startup;
    public final Outage upstream;
    public final Outage downstream;

    private final Lag lag;
    private final LongAdder rows = new LongAdder();
    private final LongAdder fallbacks = new LongAdder();

    /** Written, and counted once they are committed. */
    private final LongAdder openRows = new LongAdder();

    private volatile ApplyListener observer = new ApplyListener() {};

    private volatile long epoch;
    private volatile int lanes;
    private volatile BooleanSupplier copying = () -> false;
    private volatile @Nullable Progress applied;
    private volatile @Nullable RelayLog relay;
    private volatile @Nullable String receiverFault;

    public Vitals(InstantSource clock, Ticker ticker, @Nullable Duration giveUpAfter) {
        this.lag = new Lag(clock);
        this.startup = new Outage(ticker, giveUpAfter);
        this.upstream = new Outage(ticker, giveUpAfter);
        this.downstream = new Outage(ticker, giveUpAfter);
    }

    public void observe(ApplyListener observer) {
        this.observer = observer;
    }

    public void copyingWhile(BooleanSupplier condition) {
        copying = condition;
    }

    /** The relay log to report on; null while none is open. */
    public void watch(@Nullable RelayLog open) {
        relay = open;
        receiverFault = null;
    }

    public void receiverStopped(DrainerException reason) {
        receiverFault = "the receiver has stopped: " + reason.getMessage();
    }

    /** The node-id is to be taken anew, and nothing is known until then. */
    public void startOver() {
        epoch = 0;
        lanes = 0;
        applied = null;
        copying = () -> false;
        watch(null);
        upstream.answers();
        downstream.forget();
    }

    public void acquired(Lease lease) {
        epoch = lease.epoch();
    }

    @Override
    public void wrote(List<Entry.Rows> written) {
        downstream.answers();
        for (Entry.Rows each : written) {
            openRows.add(each.changes().size());
        }
        observer.wrote(written);
    }

    @Override
    public void finished(ApplyListener.Stage stage, long nanos) {
        if (stage == ApplyListener.Stage.COMMIT) {
            rows.add(openRows.sumThenReset());
        }
        if (stage != ApplyListener.Stage.WRITE) {
            downstream.ended();
        }
        observer.finished(stage, nanos);
    }

    @Override
    public void applied(Progress progress) {
        // After a new connection, the rows that were open have been rolled back.
        openRows.reset();
        applied = progress;
        lag.applied(progress);
        observer.applied(progress);
    }

    @Override
    public void lanesInUse(int held) {
        lanes = held;
        observer.lanesInUse(held);
    }

    @Override
    public void fellBack() {
        fallbacks.increment();
        observer.fellBack();
    }

    public LaneUse laneUse() {
        return new LaneUse(lanes, fallbacks.sum());
    }

    public @Nullable Progress applied() {
        return applied;
    }

    /** How many row changes this process has committed. */
    public long rows() {
        return rows.sum();
    }

    /** The upstream had nothing after what was received: at the time given, or else just now. */
    public void upstreamIsIdle(Progress received, Optional<Instant> time) {
        time.ifPresentOrElse(then -> lag.upstreamWasIdle(received, then), () -> lag.upstreamIsIdle(received));
    }

    /** The downstream holds all that the upstream had committed by this time. */
    public Optional<Instant> completeUpTo() {
        return Optional.ofNullable(lag.completeUpTo());
    }

    /** The end of the relay log, once there is one. */
    public @Nullable Progress received() {
        RelayLog open = relay;
        return open == null ? null : open.end();
    }

    /** The report to publish. */
    public Report report() {
        // A downstream that takes every write and fails every commit is not running.
        String cause = Strings.emptyToNull(
                Stream.of(startup.cause(), downstream.lastFailure(), upstream.cause(), receiverFault)
                        .filter(Objects::nonNull)
                        .collect(joining("; ")));
        // Until the node has started, a report of nothing says that it is starting.
        Progress received = applied == null && cause == null ? null : received();
        // Tables that are half copied have no age.
        boolean incomplete = copying.getAsBoolean();
        return new Report(
                incomplete ? NodeState.COPYING : cause == null ? NodeState.RUNNING : NodeState.WAITING,
                received == null ? null : received.position(),
                received == null || applied == null || incomplete
                        ? null
                        : lag.read(received, upstream.cause() != null || receiverFault != null),
                cause);
    }

    public Health health() {
        RelayLog open = relay;
        Progress checkpoint = applied;
        Position position = checkpoint == null ? null : checkpoint.position();
        Map<String, Long> failures = ImmutableMap.of(
                "start", startup.failures(),
                "upstream", upstream.failures(),
                "downstream", downstream.failures());
        return new Health(
                epoch, report(), position, lag.completeUpTo(), open == null ? 0 : open.size(), laneUse(), failures);
    }
}
