package io.drainer.engine.progress;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class ProgressLineTest {
    @Test
    void tellsTheTimeLeftFromThePaceSoFar() {
        ProgressLine quarter = new ProgressLine(500_000, 2_000_000, Duration.ofSeconds(30), "1 of 3 tables");
        assertThat(quarter.asLine("Copying"))
                .isEqualTo("Copying: 25%, 500,000 of about 2.0M rows, 1 min 30 s left, 1 of 3 tables");
        assertThat(quarter.asBar("Copying"))
                .isEqualTo("Copying [####------------] 25%, 500,000 rows, 1 min 30 s left, 1 of 3 tables");
    }

    @Test
    void promisesNothingBeforeTheFirstRowOrPastTheEstimate() {
        assertThat(new ProgressLine(0, 0, Duration.ofSeconds(5), "").asLine("Copying"))
                .isEqualTo("Copying: 0%, 0 of about 0 rows");
        assertThat(new ProgressLine(120, 100, Duration.ofSeconds(5), "").asLine("Copying"))
                .isEqualTo("Copying: 99%, 120 of about 120 rows");
    }

    @Test
    void theBarNeverWraps() {
        assertThat(new ProgressLine(1, 2, Duration.ofHours(3), "x".repeat(100)).asBar("Copying"))
                .hasSize(79)
                .contains("3 h 0 min left");
    }
}
