package io.drainer.engine.check;

import com.google.common.collect.Maps;
import io.drainer.checkpoint.StoreException;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.Faults;
import io.drainer.model.error.OutageException;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.CheckRound;
import io.drainer.spi.check.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;

/** The verdicts of one round, as they come in. */
final class Round implements CheckRound, AutoCloseable {
    private final Set<CheckName> waived;
    private final boolean throwsOutages;
    private final Map<CheckName, Verdict> found = new EnumMap<>(CheckName.class);
    private final List<Runnable> closing = new ArrayList<>();

    private Round(Set<CheckName> waived, boolean throwsOutages) {
        this.waived = waived;
        this.throwsOutages = throwsOutages;
    }

    /** An outage ends this round, so that the node can wait it out. */
    static Round ofRun(Set<CheckName> waived) {
        return new Round(waived, true);
    }

    /** An outage fails the check that met it, and this round goes on. */
    static Round ofReport(Set<CheckName> waived) {
        return new Round(waived, false);
    }

    @Override
    public void judge(CheckName name, Check check) {
        obtain(name, check::judge).ifPresent(verdict -> record(name, verdict));
    }

    @Override
    public <T> Optional<T> obtain(CheckName name, Supplier<T> fact) {
        try {
            return Optional.of(fact.get());
        } catch (OutageException | StoreException.Unavailable e) {
            if (throwsOutages) {
                throw e;
            }
            record(
                    name,
                    Verdict.fail(
                            ErrorCode.GAVE_UP,
                            String.valueOf(e.getMessage()),
                            "start it, or correct its address in the configuration; 'drainer run' waits for it"));
        } catch (DrainerException | StoreException.Unusable e) {
            record(name, Verdict.fail(Faults.explain(e)));
        }
        return Optional.empty();
    }

    private void record(CheckName name, Verdict verdict) {
        found.merge(name, verdict, BinaryOperator.maxBy(Comparator.comparing(Verdict::level)));
    }

    @Override
    public boolean waives(CheckName name) {
        return name.waivable() && waived.contains(name);
    }

    /** In the order of a report, with the waivers applied. */
    Map<CheckName, Verdict> verdicts() {
        Map<CheckName, Verdict> verdicts = new EnumMap<>(CheckName.class);
        found.forEach((name, verdict) -> verdicts.put(name, waives(name) ? verdict.waived() : verdict));
        return verdicts;
    }

    void requireNoFailure() {
        Map<CheckName, Verdict> failures = Maps.filterValues(verdicts(), Verdict::failed);
        if (!failures.isEmpty()) {
            throw Refusal.of(failures);
        }
    }

    @Override
    public void closeAtEnd(Runnable close) {
        closing.add(close);
    }

    @Override
    public void close() {
        closing.forEach(Runnable::run);
    }
}
