package io.drainer.engine.check;

import com.google.common.collect.ImmutableSortedMap;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.Verdict;
import io.drainer.state.StartPoint;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of one round of checks. A check that needs a server which could not be used is left out.
 *
 * @param start null if it could not be found
 */
public record CheckReport(@Nullable StartPoint start, Map<CheckName, Verdict> verdicts) {
    public CheckReport {
        verdicts = ImmutableSortedMap.copyOf(verdicts);
    }

    public boolean ok() {
        return count(Verdict.Level.FAIL) == 0;
    }

    public long count(Verdict.Level level) {
        return verdicts.values().stream()
                .filter(verdict -> verdict.level() == level)
                .count();
    }
}
