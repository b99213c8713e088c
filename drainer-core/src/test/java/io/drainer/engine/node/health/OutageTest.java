package io.drainer.engine.node.health;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import io.drainer.model.error.OutageException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutageTest {
    private final OutageException down = new OutageException("it is down", null);

    private Duration now = Duration.ZERO;
    private final Outage outage = new Outage(
            new Ticker() {
                @Override
                public long read() {
                    return now.toNanos();
                }
            },
            Duration.ofSeconds(30));

    private Duration failThenWait(int seconds) {
        Duration pause = outage.failed(down);
        now = now.plusSeconds(seconds);
        return pause;
    }

    @Test
    void aSideThatAnswersButAchievesNothingIsBackedOffFromAndGivenUpOn() {
        List<Duration> pauses = new ArrayList<>();
        for (int attempt = 0; attempt < 6; attempt++) {
            pauses.add(failThenWait(5));
            outage.answers();
            assertThat(outage.cause()).isNull();
            now = now.plusHours(1);
        }

        assertThat(pauses).extracting(Duration::toMillis).containsExactly(100L, 200L, 400L, 800L, 1600L, 2000L);
        assertThatThrownBy(() -> outage.failed(down)).hasMessageContaining("gave up after 30 s: it is down");
    }

    @Test
    void progressMakesTheNextFailureANewOutage() {
        Duration first = failThenWait(29);
        outage.ended();

        assertThat(failThenWait(29)).isEqualTo(first);
        assertThat(failThenWait(0)).isGreaterThan(first);
        assertThat(outage.cause()).isEqualTo("it is down");
    }
}
