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
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
    private volatile ApplyListener observer = new ApplyListener() {};

    private volatile long epoch;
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
        applied = null;
        copying = () -> false;
        watch(null);
        upstream.answers();
        downstream.answers();
    }

    public void acquired(Lease lease) {
        epoch = lease.epoch();
    }

    @Override
    public void wrote(List<Entry.Rows> written) {
        downstream.answers();
        for (Entry.Rows each : written) {
            rows.add(each.changes().size());
        }
        observer.wrote(written);
    }

    @Override
    public void finished(ApplyListener.Stage stage, long nanos) {
        if (stage != ApplyListener.Stage.WRITE) {
            downstream.ended();
        }
        observer.finished(stage, nanos);
    }

    @Override
    public void applied(Progress progress) {
        applied = progress;
        lag.applied(progress);
        observer.applied(progress);
    }

    public @Nullable Progress applied() {
        return applied;
    }

    public long rows() {
        return rows.sum();
    }

    public void upstreamIsIdle(Progress received) {
        lag.upstreamIsIdle(received);
    }

    /** The end of the relay log, once there is one. */
    public @Nullable Progress received() {
        RelayLog open = relay;
        return open == null ? null : open.end();
    }

    /** The report to publish. */
    public Report report() {
        String cause =
                Strings.emptyToNull(Stream.of(startup.cause(), downstream.cause(), upstream.cause(), receiverFault)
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
        return new Health(epoch, report(), position, lag.completeUpTo(), open == null ? 0 : open.size(), failures);
    }
}
