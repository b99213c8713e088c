package io.drainer.engine.apply;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class LaneCeilingTest {
    private static final Duration TICK = Duration.ofMillis(100);

    private final ManualTicker ticker = new ManualTicker();
    private final LaneCeiling ceiling = new LaneCeiling(12, ticker);

    @Test
    void eachFallbackHalvesTheLanesDownToOne() {
        for (int expected : new int[] {6, 3, 1, 1}) {
            ceiling.lowerFrom(12);
            assertThat(ceiling.lanes()).isEqualTo(expected);
        }
        assertThat(ceiling.fallbacks()).isEqualTo(4);
    }

    @Test
    void itHalvesWhatWasInUseAndNotWhatWasAllowed() {
        ceiling.lowerFrom(4);

        assertThat(ceiling.lanes()).isEqualTo(2);
    }

    @Test
    void quietSpellsDoubleTheLanesUpToTheMost() {
        ceiling.lowerFrom(2);

        for (int expected : new int[] {2, 4, 8, 12}) {
            assertThat(awaitRise()).isBetween(TICK.multipliedBy(2), Duration.ofSeconds(10));
            assertThat(ceiling.lanes()).isEqualTo(expected);
        }
        ticker.advance(Duration.ofHours(1));
        assertThat(ceiling.lanes()).isEqualTo(12);
    }

    @Test
    void theSpellOnOneLaneGrowsToALimitWhileTwoKeepColliding() {
        Duration first = collideOnTwoLanes(1);

        assertThat(collideOnTwoLanes(1)).isGreaterThan(first);
        Duration longest = collideOnTwoLanes(20);
        assertThat(longest).isBetween(Duration.ofSeconds(20), Duration.ofMinutes(5));
        assertThat(collideOnTwoLanes(1)).isEqualTo(longest);
    }

    @Test
    void oldCollisionsAreForgotten() {
        Duration first = collideOnTwoLanes(1);
        assertThat(collideOnTwoLanes(20)).isGreaterThan(first);
        while (ceiling.lanes() < 12) {
            assertThat(awaitRise()).isPositive();
        }
        ticker.advance(Duration.ofMinutes(10));

        assertThat(collideOnTwoLanes(1)).isEqualTo(first);
    }

    /** Returns the last spell on one lane. */
    private Duration collideOnTwoLanes(int times) {
        Duration spell = Duration.ZERO;
        for (int count = 0; count < times; count++) {
            ceiling.lowerFrom(2);
            spell = awaitRise();
            ticker.advance(TICK);
        }
        return spell;
    }

    private Duration awaitRise() {
        int before = ceiling.lanes();
        Duration waited = Duration.ZERO;
        while (ceiling.lanes() == before) {
            assertThat(waited).isLessThan(Duration.ofHours(1));
            ticker.advance(TICK);
            waited = waited.plus(TICK);
        }
        return waited;
    }
}
