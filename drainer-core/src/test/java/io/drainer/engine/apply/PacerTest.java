package io.drainer.engine.apply;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.engine.apply.PacedServer.Load;
import io.drainer.engine.apply.PacedServer.Start;
import java.time.Duration;
import java.util.List;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.Test;

/** The margins are wide, so that they state behaviour and leave the constants free. */
class PacerTest {
    private static final int BATCH_ROWS = 10_000;
    private static final Duration NEAR = ofNanos(200_000);
    /** Each change waits for a page, and the disk serves many reads at once. */
    private static final Load COLD = new Load(ofNanos(1_500_000), 64, NEAR);
    /** The rows are in memory, and the server has one core. */
    private static final Load WARM = new Load(ofNanos(10_000), 1, NEAR);

    /** The means of a stretch of time. */
    private record Stretch(double lanes, double batchSize, double changesPerSecond) {}

    @Test
    void coldRowsGetAllLanesAndSmallBatchesWithinAFewRounds() {
        for (int workers : new int[] {2, 3, 16, 64}) {
            PacedServer server = server(workers, COLD);
            server.run(ofSeconds(3));

            assertThat(server.starts).anyMatch(start -> start.lanes() == workers);
            Stretch settled = watch(server, ofSeconds(70));
            assertThat(settled.lanes).isGreaterThan(0.9 * workers);
            assertThat(settled.batchSize).isBetween(16.0, 1000.0);
            assertThat(settled.changesPerSecond).isGreaterThan(0.7 * workers * rateOfOneLane(COLD));
            assertThat(server.starts).allMatch(start -> start.lanes() <= workers);
        }
    }

    @Test
    void aSaturatedServerKeepsFewLanesAndLargeBatches() {
        PacedServer server = server(64, WARM);
        server.run(ofSeconds(3));

        Stretch settled = watch(server, ofMinutes(2));
        assertThat(settled.lanes).isLessThan(6);
        assertThat(settled.batchSize).isGreaterThan(BATCH_ROWS / 3.0);
        assertThat(settled.changesPerSecond).isGreaterThan(0.9 * rateOfOneLane(WARM));
    }

    @Test
    void aSaturatedDiskGetsTheLanesThatFillItAndNotManyMore() {
        PacedServer server = server(64, new Load(COLD.change(), 4, NEAR));
        server.run(ofSeconds(3));

        Stretch settled = watch(server, ofMinutes(2));
        assertThat(settled.lanes).isBetween(3.5, 16.0);
        assertThat(settled.changesPerSecond).isGreaterThan(0.8 * 4 * rateOfOneLane(COLD));
    }

    @Test
    void longRoundTripsDoNotShrinkTheBatches() {
        for (int millis : new int[] {5, 30, 100, 500}) {
            PacedServer server = server(16, new Load(WARM.change(), 1, ofMillis(millis)));
            server.run(ofMillis(100L * millis));

            assertThat(watch(server, ofMinutes(3)).batchSize).isGreaterThan(BATCH_ROWS / 4.0);
        }
    }

    @Test
    void aShiftFromWarmRowsToColdOnesAndBackIsFollowed() {
        PacedServer server = server(16, WARM);
        server.run(ofSeconds(3));

        server.load = COLD;
        server.run(ofSeconds(30));
        Stretch cold = watch(server, ofSeconds(10));
        assertThat(cold.lanes).isGreaterThan(14);
        assertThat(cold.batchSize).isLessThan(1000);

        server.load = WARM;
        server.run(ofSeconds(2));
        assertThat(watch(server, ofSeconds(2)).batchSize).isGreaterThan(2000);
        server.run(ofMinutes(1));
        assertThat(watch(server, ofSeconds(10)).lanes).isLessThan(6);
    }

    @Test
    void allWhoGiveWayToOneBatchHalveTheLanesOnce() {
        PacedServer server = coldOnAllLanes();

        server.laps().forEach(Pacer.Lap::gaveWay);
        assertThat(server.fallbacks).isOne();
        assertThat(server.pacer.lanes()).isEqualTo(8);

        server.launch();
        server.laps().forEach(Pacer.Lap::gaveWay);
        assertThat(server.fallbacks).isEqualTo(2);
        assertThat(server.pacer.lanes()).isEqualTo(4);

        server.run(ofSeconds(10));
        assertThat(watch(server, ofSeconds(5)).lanes).isGreaterThan(14);
    }

    @Test
    void aBatchWaitsLongerForALargerOneAndWhereItsOwnWriteWasSlow() {
        Pacer.Lap lap = coldOnAllLanes().laps().get(0);

        assertThat(lap.patience(1, Duration.ZERO)).isBetween(ofMillis(50), ofSeconds(2));
        assertThat(lap.patience(5000, Duration.ZERO))
                .isGreaterThan(COLD.change().multipliedBy(5000));
        assertThat(lap.patience(5000, ofSeconds(10))).isGreaterThan(lap.patience(5000, Duration.ZERO));
    }

    @Test
    void afterACollisionTheFailedChangesRunAlone() {
        PacedServer server = coldOnAllLanes();
        long failedUpTo = server.committed + server.changesRunning();

        server.collide();
        while (server.committed < failedUpTo) {
            server.launch();
            assertThat(server.laps()).hasSize(1);
        }

        assertThat(server.fallbacks).isOne();
        server.run(ofSeconds(10));
        assertThat(watch(server, ofSeconds(5)).lanes).isGreaterThan(14);
    }

    @Test
    void aLoadThatAlwaysCollidesEndsUpAlmostAlwaysOnOneLane() {
        PacedServer server = coldOnAllLanes();
        server.collides = true;
        server.run(ofMinutes(3));
        int before = server.fallbacks;

        Stretch settled = watch(server, ofMinutes(10));
        assertThat(settled.lanes).isLessThan(1.05);
        assertThat(settled.changesPerSecond).isGreaterThan(0.95 * rateOfOneLane(COLD));
        assertThat(server.fallbacks - before).isBetween(1, 30);

        server.collides = false;
        server.run(ofMinutes(5));
        assertThat(watch(server, ofSeconds(10)).lanes).isGreaterThan(14);
    }

    @Test
    void theLimitsFitTheMemoryWhateverTheSettings() {
        for (int workers : new int[] {2, 3, 5, 16, 33, 64}) {
            for (int rows : new int[] {1, 2, 17, 1000, BATCH_ROWS}) {
                for (Load load : List.of(COLD, new Load(WARM.change(), 64, NEAR))) {
                    assertLimitsFit(new ApplySettings(rows, 1 << 20, workers, false), load);
                }
            }
        }
    }

    private static void assertLimitsFit(ApplySettings settings, Load load) {
        PacedServer server = new PacedServer(settings, load);
        BatchLimit largest = BatchLimit.of(settings);
        BatchLimit memory = server.pacer.memory();
        assertThat(memory.changes()).isBetween(largest.changes(), 8 * largest.changes());
        assertThat(memory.bytes()).isBetween(largest.bytes(), 8 * largest.bytes());
        for (int count = 0; count < 300; count++) {
            server.launch();
            BatchLimit limit = server.pacer.batchLimit();
            int lanes = server.pacer.lanes();
            assertThat(lanes).isBetween(1, settings.lanes());
            assertThat(limit.changes()).isBetween(1, largest.changes());
            assertThat(limit.bytes()).isBetween(1L, largest.bytes());
            assertThat(server.changesRunning()).isLessThan(memory.changes() + largest.changes());
        }
    }

    private static PacedServer server(int workers, Load load) {
        return new PacedServer(new ApplySettings(BATCH_ROWS, 4 << 20, workers, false), load);
    }

    private static PacedServer coldOnAllLanes() {
        PacedServer server = server(16, COLD);
        server.run(ofSeconds(5));
        assertThat(server.laps()).hasSize(16);
        return server;
    }

    private static double rateOfOneLane(Load load) {
        return 1e9 / load.change().toNanos();
    }

    private static Stretch watch(PacedServer server, Duration time) {
        int first = server.starts.size();
        long committed = server.committed;
        Duration began = server.now();
        server.run(time);
        List<Start> starts = server.starts.subList(first, server.starts.size());
        return new Stretch(
                mean(starts, Start::lanes),
                mean(starts, Start::changes),
                1e9 * (server.committed - committed) / server.now().minus(began).toNanos());
    }

    private static double mean(List<Start> starts, ToIntFunction<Start> figure) {
        return starts.stream().mapToInt(figure).average().orElseThrow();
    }
}
