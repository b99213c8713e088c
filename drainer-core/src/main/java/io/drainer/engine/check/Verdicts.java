package io.drainer.engine.check;

import com.google.common.collect.Maps;
import io.drainer.checkpoint.StoreException;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.Faults;
import io.drainer.model.error.OutageException;
import io.drainer.spi.Check;
import io.drainer.spi.CheckName;
import io.drainer.spi.Verdict;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The verdicts of one round, as they come in. */
final class Verdicts {
    private final Set<CheckName> waived;
    private final boolean waitsOutOutages;
    private final Map<CheckName, Verdict> verdicts = new EnumMap<>(CheckName.class);

    /**
     * Starts with none.
     *
     * @param waitsOutOutages whether an outage is thrown on, to be waited out; otherwise it fails the check that met it
     */
    Verdicts(Set<CheckName> waived, boolean waitsOutOutages) {
        this.waived = waived;
        this.waitsOutOutages = waitsOutOutages;
    }

    boolean areForARun() {
        return waitsOutOutages;
    }

    void judge(CheckName name, Check check) {
        obtain(name, check::judge).ifPresent(verdict -> record(name, verdict));
    }

    /** Something that further checks need. If it cannot be had, the named check has failed. */
    <T> Optional<T> obtain(CheckName name, Supplier<T> fact) {
        try {
            return Optional.of(fact.get());
        } catch (OutageException | StoreException.Unavailable e) {
            if (waitsOutOutages) {
                throw e;
            }
            record(
                    name,
                    new Verdict(
                            Verdict.Level.FAIL,
                            ErrorCode.GAVE_UP,
                            String.valueOf(e.getMessage()),
                            "start it, or correct its address in the configuration; 'drainer run' waits for it"));
        } catch (DrainerException | StoreException.Unusable e) {
            record(name, Verdict.fail(Faults.explain(e)));
        }
        return Optional.empty();
    }

    private void record(CheckName name, Verdict verdict) {
        verdicts.put(name, name.waivable() && waived.contains(name) ? verdict.waived() : verdict);
    }

    void requireNoFailure() {
        Map<CheckName, Verdict> failures = Maps.filterValues(verdicts, Verdict::failed);
        if (!failures.isEmpty()) {
            throw Refusal.of(failures);
        }
    }

    Map<CheckName, Verdict> all() {
        return verdicts;
    }
}
