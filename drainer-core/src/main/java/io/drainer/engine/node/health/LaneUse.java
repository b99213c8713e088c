package io.drainer.engine.node.health;

import com.google.common.collect.ImmutableMap;
import java.util.Map;
import java.util.Optional;

/**
 * What a process does with its lanes.
 *
 * @param lanes the connections that it holds for applying
 * @param fallbacks how often, since it began, work that ran ahead was rolled back and done again in order
 */
public record LaneUse(long lanes, long fallbacks) {
    // Stores keep the figures under these names, so a name never changes its meaning.
    private static final String LANES = "lanes";
    private static final String FALLBACKS = "fallbacks";

    /** Empty if the figures do not tell. */
    public static Optional<LaneUse> of(Map<String, Long> figures) {
        Long lanes = figures.get(LANES);
        Long fallbacks = figures.get(FALLBACKS);
        return lanes == null || fallbacks == null ? Optional.empty() : Optional.of(new LaneUse(lanes, fallbacks));
    }

    public Map<String, Long> toFigures() {
        return ImmutableMap.of(LANES, lanes, FALLBACKS, fallbacks);
    }
}
