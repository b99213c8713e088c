package io.drainer.app.metrics;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Report;
import io.drainer.engine.apply.ApplyListener;
import io.drainer.engine.node.health.Health;
import io.drainer.engine.node.health.LaneUse;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.RowChange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MetricsTest {
    private static final Pattern NAME = Pattern.compile("\\b(?:binlog_drainer|drainer|process)_\\w+");
    private static final Instant NOW = Instant.ofEpochMilli(1_700_000_000_000L);
    private static final CommitTimestamp CHECKPOINT = new CommitTimestamp(NOW.toEpochMilli() << 18);

    private final Throughput throughput = new Throughput(InstantSource.fixed(NOW));

    private final PumpTraffic traffic = new PumpTraffic(InstantSource.fixed(NOW.plusSeconds(2)));

    private String scrape() {
        Report report = new Report(NodeState.RUNNING, CHECKPOINT, Duration.ofMillis(1500), null);
        return new Metrics(new NodeId("a\"b\\c"), 1000, throughput, traffic)
                .scrape(
                        new Health(3, report, CHECKPOINT, null, 10, new LaneUse(12, 3), Map.of("upstream", 2L)),
                        Phase.RUNNING,
                        Map.of("pump:8250", CHECKPOINT.value()));
    }

    @Test
    void countsWhatComesFromEachPump() {
        traffic.received("p1", CHECKPOINT.value(), 100);
        traffic.queued("p1", 3);
        traffic.outOfOrder();

        assertThat(scrape())
                .contains(
                        "binlog_drainer_read_binlog_size_sum{nodeID=\"p1\"} 100\n",
                        "binlog_drainer_binlog_reach_duration_time_sum{nodeID=\"p1\"} 2\n",
                        "binlog_drainer_queue_size{name=\"p1\"} 3\n",
                        "binlog_drainer_disorder_binlog_count 1\n");
    }

    @Test
    void countsRowsOnceThoughTheirBatchWasRolledBack() {
        RowChange insert = new RowChange.Insert(null);
        List<Entry.Rows> batch =
                List.of(new Entry.Rows(null, false, List.of(insert, insert, new RowChange.Delete(null))));
        Progress before = Progress.at("1", new CommitTimestamp(1));
        throughput.applied(before);
        throughput.wrote(batch);
        throughput.applied(before);
        throughput.finished(ApplyListener.Stage.WRITE, 300_000);
        throughput.wrote(batch);
        throughput.finished(ApplyListener.Stage.COMMIT, 100_000);
        throughput.applied(Progress.at("1", CHECKPOINT));

        assertThat(scrape().lines())
                .contains(
                        "drainer_rows_total{type=\"insert\"} 2",
                        "binlog_drainer_event{type=\"Delete\"} 1",
                        "binlog_drainer_event{type=\"savepoint\"} 1",
                        "drainer_batch_seconds_bucket{le=\"0.0002\"} 0",
                        "drainer_batch_seconds_bucket{le=\"0.0004\"} 1",
                        "drainer_batch_seconds_bucket{le=\"+Inf\"} 1",
                        "binlog_drainer_query_duration_time_sum{type=\"exec\"} 0.0003");
    }

    @Test
    void showsTheLanesAndCountsTheFallbacks() {
        assertThat(scrape().lines())
                .contains(
                        "drainer_lanes 12",
                        "# TYPE drainer_lane_fallbacks_total counter",
                        "drainer_lane_fallbacks_total 3");
    }

    @Test
    void givesTimesInTheUnitsThatTheOldAlertsExpect() {
        assertThat(scrape().lines())
                .contains(
                        "binlog_drainer_checkpoint_tso 1700000000000",
                        "binlog_drainer_pump_position{nodeID=\"pump:8250\"} 1700000000000",
                        "drainer_lag_seconds 1.5",
                        "drainer_info{node_id=\"a\\\"b\\\\c\"} 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"src/dist/monitoring/alerts.yml", "src/dist/monitoring/dashboard.json"})
    void shippedFilesNameOnlySeriesThatExist(String file) throws IOException {
        Set<String> series =
                names(scrape().lines().filter(line -> !line.startsWith("#")).collect(joining("\n")));
        assertThat(names(Files.readString(Path.of(file)))).isNotEmpty().isSubsetOf(series);
    }

    @Test
    void theManualListsExactlyTheMetricsThatExist() throws IOException {
        Set<String> families =
                names(scrape().lines().filter(line -> line.startsWith("# TYPE")).collect(joining("\n")));
        assertThat(names(Files.readString(Path.of("../docs/monitoring.md"))))
                .containsExactlyInAnyOrderElementsOf(families);
    }

    private static Set<String> names(String text) {
        return NAME.matcher(text).results().map(name -> name.group()).collect(toImmutableSet());
    }
}
