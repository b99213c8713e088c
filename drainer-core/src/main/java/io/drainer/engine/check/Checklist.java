package io.drainer.engine.check;

import com.google.common.collect.Maps;
import io.drainer.engine.check.CheckSettings.DownstreamKind;
import io.drainer.engine.check.CheckSettings.UpstreamKind;
import io.drainer.engine.node.NodeParts;
import io.drainer.engine.node.Prechecks;
import io.drainer.engine.node.StartFinder;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.checks.loop.LoopWatch;
import io.drainer.mysql.checks.server.StoreCheck;
import io.drainer.mysql.checks.shape.Sightings;
import io.drainer.mysql.checks.shape.UpstreamWitness;
import io.drainer.spi.CheckName;
import io.drainer.spi.ShapeWitness;
import io.drainer.spi.Verdict;
import io.drainer.state.StartPoint;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The prechecks, for {@code check} and for {@code run}. None of them writes or creates anything. */
public final class Checklist implements Prechecks {
    private static final Logger LOG = LoggerFactory.getLogger(Checklist.class);

    private final CheckSettings settings;
    private final BinlogRecheck recheck;
    private volatile Optional<String> downstreamId = Optional.empty();

    /** Those of the last round before a run. */
    private volatile Optional<Sightings> sightings = Optional.empty();

    public Checklist(CheckSettings settings) {
        this.settings = settings;
        this.recheck = new BinlogRecheck(settings.waived());
    }

    /** Makes every check. A server that is down fails those that ask for it. */
    public CheckReport report(NodeParts node) {
        Verdicts verdicts = new Verdicts(settings.waived(), false);
        StartPoint start = verdicts.obtain(CheckName.POSITION, () -> StartFinder.find(node))
                .orElse(null);
        if (start != null) {
            Continuity continuity = new Continuity(node.source(), start);
            verdicts.obtain(CheckName.POSITION, continuity::position).ifPresent(position -> {
                verdicts.judge(CheckName.POSITION, () -> position);
                verdicts.judge(CheckName.IDENTITY, continuity::identity);
            });
            verdicts.judge(
                    CheckName.CHECKPOINT_STORE, new StoreCheck(node.store().location(), settings.storeApart()));
            if (!start.state().copy().pending().isEmpty()) {
                verdicts.judge(CheckName.FIRST_COPY, new FirstCopyCheck(node, start));
            }
        }
        try (CheckRound round = new CheckRound(node, settings, start, verdicts)) {
            round.checkBothSides();
        }
        return new CheckReport(start, verdicts.all());
    }

    @Override
    public void require(NodeParts node, StartPoint start) {
        require(node, start, CheckRound::checkBothSides);
    }

    @Override
    public void requireWithoutUpstream(NodeParts node, StartPoint start) {
        require(node, start, CheckRound::checkWithoutUpstream);
    }

    private void require(NodeParts node, StartPoint start, Consumer<CheckRound> checks) {
        Verdicts verdicts = new Verdicts(settings.waived(), true);
        try (CheckRound round = new CheckRound(node, settings, start, verdicts)) {
            checks.accept(round);
            downstreamId = round.downstreamId();
            sightings = Optional.of(round.sightings());
        }
        recheck.note(verdicts);
        verdicts.all().forEach((name, verdict) -> {
            if (verdict.level() == Verdict.Level.WARN) {
                LOG.warn("Check {}: {}. Fix: {}", name, verdict.message(), verdict.fix());
            } else if (name == CheckName.CONFIGURED_START && start.origin() != StartPoint.Origin.CONFIG) {
                LOG.info("Check {}: {}.", name, verdict.message());
            }
        });
        verdicts.requireNoFailure();
    }

    @Override
    public void requireStill(NodeParts node, boolean reconnected) {
        if (settings.upstream() instanceof UpstreamKind.MySql upstream) {
            recheck.require(
                    upstream.endpoint(), server -> Inventory.of(server, node.filter(), settings.filter()), reconnected);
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

    @Override
    public Watch watch(NodeParts node, Consumer<DrainerException> stop) {
        if (!(settings.upstream() instanceof UpstreamKind.MySql upstream
                && settings.downstream() instanceof DownstreamKind.Sql downstream
                && downstream.logsWrites())) {
            return () -> {};
        }
        return LoopWatch.start(upstream.endpoint(), downstream.endpoint(), node.filter(), settings.filter(), loop -> {
            if (!settings.waived().contains(CheckName.LOOP)) {
                stop.accept(Refusal.of(Map.of(CheckName.LOOP, loop)));
            }
        });
    }

    @Override
    public ShapeWitness witness(NodeParts node, boolean mayContactUpstream) {
        if (settings.waived().contains(CheckName.TABLES)) {
            return ShapeWitness.TRUSTING;
        }
        if (!mayContactUpstream) {
            return ShapeWitness.absent("only 'drainer run' asks the upstream");
        }
        return settings.upstream() instanceof UpstreamKind.MySql upstream
                ? new UpstreamWitness(node, upstream.endpoint(), () -> sightings.orElseGet(() -> new Sightings(node)))
                : ShapeWitness.absent("this source has no definitions to ask for");
    }

    @Override
    public DrainerException withOthers(NodeParts node, DrainerException refusal) {
        // A run waits for a server that is down, and another identity always fails the position check too.
        return Refusal.extend(
                refusal,
                Maps.filterEntries(
                        report(node).verdicts(),
                        each -> each.getValue().failed()
                                && each.getValue().code() != ErrorCode.GAVE_UP
                                && each.getKey() != CheckName.IDENTITY));
    }
}
