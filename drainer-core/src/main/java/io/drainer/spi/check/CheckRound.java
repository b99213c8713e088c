package io.drainer.spi.check;

import io.drainer.checkpoint.StoreException;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.Faults;
import io.drainer.model.error.OutageException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;

/**
 * Takes the verdicts of one round of checks. A failure does not end the round, so that the user learns of all at once. If
 * several verdicts come under one name, as from the two sides, the gravest stands.
 */
public final class CheckRound implements AutoCloseable {
    private final Set<CheckName> waived;
    private final boolean forRun;
    private final Map<CheckName, Verdict> found = new EnumMap<>(CheckName.class);
    private final List<Runnable> closing = new ArrayList<>();

    /** For a run, an outage ends the round, so that the node can wait it out. Otherwise it fails the check that met it. */
    public CheckRound(Set<CheckName> waived, boolean forRun) {
        this.waived = waived;
        this.forRun = forRun;
    }

    public void judge(CheckName name, Check check) {
        obtain(name, check::judge).ifPresent(verdict -> record(name, verdict));
    }

    /** Something that further checks need. If it cannot be had, the named check has failed. */
    public <T> Optional<T> obtain(CheckName name, Supplier<T> fact) {
        try {
            return Optional.of(fact.get());
        } catch (OutageException | StoreException.Unavailable e) {
            if (forRun) {
                throw e;
            }
            String fix = "start it, or correct its address in the configuration; 'drainer run' waits for it";
            record(name, Verdict.fail(ErrorCode.GAVE_UP, String.valueOf(e.getMessage()), fix));
        } catch (DrainerException | StoreException.Unusable e) {
            record(name, Verdict.fail(Faults.explain(e)));
        }
        return Optional.empty();
    }

    private void record(CheckName name, Verdict verdict) {
        found.merge(name, verdict, BinaryOperator.maxBy(Comparator.comparing(Verdict::level)));
    }

    /** Whether {@code ignore-checks} names the check. The round itself makes such a check's verdict milder. */
    public boolean waives(CheckName name) {
        return name.waivable() && waived.contains(name);
    }

    /** In the order of a report, with the waivers applied. */
    public Map<CheckName, Verdict> verdicts() {
        Map<CheckName, Verdict> verdicts = new EnumMap<>(found);
        verdicts.replaceAll((name, verdict) -> waives(name) ? verdict.waived() : verdict);
        return verdicts;
    }

    /** Has a connection closed when the round ends, however it does. */
    public void closeAtEnd(Runnable close) {
        closing.add(close);
    }

    @Override
    public void close() {
        closing.forEach(Runnable::run);
    }
}
