package io.drainer.engine.apply;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import com.google.common.collect.Comparators;
import java.time.Duration;

/**
 * The most lanes that may be used. A fallback halves it, and each quiet spell doubles it again. Where even two lanes keep
 * getting in each other's way the spells grow, so that such a load runs almost as on one lane.
 */
final class LaneCeiling {
    private static final Duration SHORTEST_SPELL = Duration.ofSeconds(1);
    private static final Duration LONGEST_SPELL = Duration.ofMinutes(1);

    private final int most;
    private final Stopwatch sinceChange;

    private int lanes;
    private int fallbacks;
    private Duration spellOnOneLane = SHORTEST_SPELL;

    LaneCeiling(int most, Ticker ticker) {
        this.most = most;
        this.lanes = most;
        this.sinceChange = Stopwatch.createStarted(ticker);
    }

    int lanes() {
        if (lanes < most && sinceChange.elapsed().compareTo(lanes == 1 ? spellOnOneLane : SHORTEST_SPELL) >= 0) {
            change(Math.min(most, 2 * lanes));
        }
        return lanes;
    }

    /** There has been a fallback while so many lanes were in use. */
    void lowerFrom(int inUse) {
        fallbacks++;
        if (sinceChange.elapsed().compareTo(LONGEST_SPELL) >= 0) {
            spellOnOneLane = SHORTEST_SPELL;
        }
        change(Math.max(1, Math.min(lanes, inUse) / 2));
        if (lanes == 1) {
            spellOnOneLane = Comparators.min(spellOnOneLane.multipliedBy(2), LONGEST_SPELL);
        }
    }

    int fallbacks() {
        return fallbacks;
    }

    private void change(int next) {
        lanes = next;
        sinceChange.reset().start();
    }
}
