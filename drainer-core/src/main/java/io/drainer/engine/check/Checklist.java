package io.drainer.engine.check;

import com.google.common.collect.Maps;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.NodeId;
import io.drainer.mapping.Filter;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.spi.Downstream;
import io.drainer.spi.ShapeWitness;
import io.drainer.spi.Source;
import io.drainer.spi.TableSink;
import io.drainer.spi.Upstream;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.CheckRound;
import io.drainer.spi.check.CheckedUpstream;
import io.drainer.spi.check.DownstreamChecks;
import io.drainer.spi.check.Startup;
import io.drainer.spi.check.UpstreamChecks;
import io.drainer.spi.check.Verdict;
import io.drainer.spi.check.Watch;
import io.drainer.state.StartPoint;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The prechecks, for {@code check} and for {@code run}: those that each of the two sides supplies, and those that any node
 * needs. None of them writes or creates anything.
 */
public final class Checklist implements Prechecks {
    private static final Logger LOG = LoggerFactory.getLogger(Checklist.class);

    private final NodeId node;
    private final CheckpointStore store;
    private final Source source;
    private final Filter filter;
    private final Downstream downstream;
    private final CheckSettings settings;
    private final UpstreamChecks upstreamChecks;
    private final DownstreamChecks downstreamChecks;

    private volatile Optional<String> downstreamId = Optional.empty();

    public Checklist(
            NodeId node,
            CheckpointStore store,
            Upstream upstream,
            Filter filter,
            Downstream downstream,
            CheckSettings settings) {
        this.node = node;
        this.store = store;
        this.source = upstream.changes();
        this.filter = filter;
        this.downstream = downstream;
        this.settings = settings;
        this.upstreamChecks = upstream.checks();
        this.downstreamChecks = downstream.checks();
    }

    /** Makes every check. A server that is down fails those that ask for it. */
    public CheckReport report(StartSteps steps) {
        try (CheckRound round = new CheckRound(settings.waived(), false)) {
            StartPoint start =
                    round.obtain(CheckName.POSITION, steps::findStart).orElse(null);
            if (start != null) {
                checkStart(round, steps, start);
            }
            Startup startup = startup(start, false);
            var unused = checkTheRest(round, startup, checkUpstream(round, startup));
            return new CheckReport(start, round.verdicts());
        }
    }

    /** A run needs none of these, since its own first steps fail where they would. */
    private void checkStart(CheckRound round, StartSteps steps, StartPoint start) {
        StartChecks checks = new StartChecks(source, start);
        round.obtain(CheckName.POSITION, checks::position).ifPresent(position -> {
            round.judge(CheckName.POSITION, () -> position);
            round.judge(CheckName.IDENTITY, () -> checks.identity(position));
        });
        Check readable = () -> Verdict.pass("the checkpoint store %s can be read".formatted(store.location()));
        round.judge(CheckName.CHECKPOINT_STORE, settings.storeCheck().orElse(readable));
        if (!start.state().copy().pending().isEmpty()) {
            round.judge(CheckName.FIRST_COPY, () -> checks.firstCopy(steps));
        }
    }

    private Startup startup(@Nullable StartPoint start, boolean forRun) {
        return new Startup(
                node,
                store,
                start,
                settings.ranHere().getAsBoolean(),
                settings.copiesAtFirstStart(),
                filter.digest(),
                downstream::claimName,
                forRun);
    }

    private Optional<CheckedUpstream> checkUpstream(CheckRound round, Startup startup) {
        Optional<CheckedUpstream> upstream = upstreamChecks.check(round, startup, downstreamChecks.rowFormat());
        upstream.ifPresent(shown -> new MappingChecks(filter, shown, startup, downstream).check(round));
        if (downstream instanceof TableSink tables) {
            upstreamChecks.compareWith(tables, round, startup);
        }
        return upstream;
    }

    /** Returns the downstream's id. */
    private Optional<String> checkTheRest(CheckRound round, Startup startup, Optional<CheckedUpstream> upstream) {
        StartPoint start = startup.start();
        if (start != null) {
            StartChecks checks = new StartChecks(source, start);
            round.judge(CheckName.CONFIGURED_START, () -> checks.configuredStart(upstreamChecks.namedStart()));
        }
        round.judge(CheckName.RELAY_SPACE, new RelaySpaceCheck(settings.dataDirectory(), settings.relayMaxBytes()));
        return downstreamChecks.check(round, startup, upstream);
    }

    @Override
    public void require(StartPoint start) {
        require(start, true);
    }

    @Override
    public void requireWithoutUpstream(StartPoint start) {
        require(start, false);
    }

    private void require(StartPoint start, boolean withUpstream) {
        Startup startup = startup(start, true);
        try (CheckRound round = new CheckRound(settings.waived(), true)) {
            downstreamId =
                    checkTheRest(round, startup, withUpstream ? checkUpstream(round, startup) : Optional.empty());
            round.verdicts().forEach((name, verdict) -> {
                if (verdict.level() == Verdict.Level.WARN) {
                    LOG.warn("Check {}: {}. Fix: {}", name, verdict.message(), verdict.fix());
                } else if (name == CheckName.CONFIGURED_START && !startup.isFirst()) {
                    LOG.info("Check {}: {}.", name, verdict.message());
                }
            });
            requireNoFailure(round);
        }
    }

    @Override
    public void requireStill(boolean reconnected) {
        try (CheckRound round = new CheckRound(settings.waived(), true)) {
            upstreamChecks.recheck(round, reconnected);
            requireNoFailure(round);
        }
    }

    @Override
    public void disconnect() {
        upstreamChecks.disconnect();
    }

    private static void requireNoFailure(CheckRound round) {
        Map<CheckName, Verdict> failures = Maps.filterValues(round.verdicts(), Verdict::failed);
        if (!failures.isEmpty()) {
            throw Refusal.of(failures);
        }
    }

    @Override
    public Optional<String> downstreamId() {
        return settings.waived().contains(CheckName.LOOP) ? Optional.empty() : downstreamId;
    }

    @Override
    public void assumeDownstreamId(String id) {
        downstreamId = downstreamId.or(() -> Optional.of(id));
    }

    /** A node that allows loops is watched too, since the watch is what shows it to other nodes. */
    @Override
    public Watch watch(Consumer<DrainerException> stop) {
        return downstreamChecks.watchForLoops(upstreamChecks, loop -> {
            if (!settings.waived().contains(CheckName.LOOP)) {
                stop.accept(Refusal.of(Map.of(CheckName.LOOP, loop)));
            }
        });
    }

    @Override
    public ShapeWitness witness() {
        return upstreamChecks.witness(downstream::claimName);
    }

    @Override
    public DrainerException withOthers(StartSteps steps, DrainerException refusal) {
        // A run waits for a server that is down, and another identity always fails the position check too.
        Map<CheckName, Verdict> failures = new TreeMap<>(report(steps).verdicts());
        failures.values().removeIf(verdict -> !verdict.failed() || verdict.code() == ErrorCode.GAVE_UP);
        failures.remove(CheckName.IDENTITY);
        return Refusal.extend(refusal, failures);
    }
}
