package io.drainer.tidb.pump;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SilenceLimitsTest {
    @Test
    void theLimitDoublesOnlyForThePumpAndPositionThatStalled() {
        SilenceLimits silenceLimits = new SilenceLimits(Duration.ofSeconds(10));
        silenceLimits.ranOut("a", 7);
        silenceLimits.ranOut("a", 7);

        assertThat(silenceLimits.with("a", 7)).hasSeconds(40);
        assertThat(silenceLimits.with("a", 8)).hasSeconds(10);
        assertThat(silenceLimits.with("b", 7)).hasSeconds(10);

        IntStream.range(0, 100).forEach(i -> silenceLimits.ranOut("a", 7));
        assertThat(silenceLimits.with("a", 7)).hasSeconds(2560);
    }
}
