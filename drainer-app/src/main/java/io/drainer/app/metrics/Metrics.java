package io.drainer.app.metrics;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.NodeId;
import io.drainer.engine.node.health.Health;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Every metric, by name. docs/monitoring.md lists them, and a test holds the two together. */
public record Metrics(NodeId node, long relayMaxBytes, Throughput throughput, PumpTraffic traffic) {
    private static final String OLD = "binlog_drainer_";

    /** The Pumps' positions are commit timestamps, by the Pump's node id. */
    public String scrape(Health health, Phase phase, Map<String, Long> pumps) {
        Exposition out = new Exposition();
        own(out, health, phase);
        ofTidbBinlog(out, health, pumps);
        ofPumps(out);
        ofProcess(out);
        return out.toString();
    }

    private void own(Exposition out, Health health, Phase phase) {

        Duration lag = health.report().lag();
        Double lagSeconds = lag == null ? null : lag.toMillis() / 1e3;
        out.gauge("drainer_info", "Names the node.", "node_id", Map.of(node.value(), 1));
        Map<Phase, Integer> phases = Maps.toMap(List.of(Phase.values()), each -> each == phase ? 1 : 0);
        out.gauge("drainer_state", "1 for what the process is doing, and 0 for the rest.", "state", phases);
        out.gauge("drainer_epoch", "The epoch in which this process took the node-id, or 0.", health.epoch());
        out.gauge("drainer_lag_seconds", "How old the downstream's content may be.", lagSeconds);
        Map<String, Number> rows = ImmutableMap.of(
                "insert", throughput.inserts, "update", throughput.updates, "delete", throughput.deletes);
        out.counter("drainer_rows_total", "Row changes committed.", "type", rows);
        out.counter("drainer_ddl_total", "DDL transactions applied.", throughput.ddl);
        out.histogram("drainer_batch_seconds", "The time to write and commit one batch.", throughput.batchSeconds);
        out.gauge(
                "drainer_lanes",
                "The connections held for applying.",
                health.laneUse().lanes());
        out.counter(
                "drainer_lane_fallbacks_total",
                "Times that work which ran ahead was done again in order.",
                health.laneUse().fallbacks());
        out.gauge("drainer_relay_bytes", "The size of the relay log.", health.relayBytes());
        out.gauge("drainer_relay_max_bytes", "The size at which the receiver waits.", relayMaxBytes);
        out.counter("drainer_errors_total", "Attempts that met an outage.", "side", health.failures());
    }

    private void ofTidbBinlog(Exposition out, Health health, Map<String, Long> pumps) {

        Instant checkpoint =
                health.checkpoint() instanceof CommitTimestamp timestamp ? timestamp.time() : health.completeUpTo();
        Long checkpointMillis = checkpoint == null ? null : checkpoint.toEpochMilli();
        out.gauge(OLD + "checkpoint_tso", "The checkpoint's time, in Unix milliseconds.", checkpointMillis);
        Map<String, Long> times =
                Maps.transformValues(pumps, ts -> new CommitTimestamp(ts).time().toEpochMilli());
        out.gauge(OLD + "pump_position", "The time of each Pump's last binlog, in Unix milliseconds.", "nodeID", times);
        Map<String, Number> events = ImmutableMap.of(
                "Insert", throughput.inserts,
                "Update", throughput.updates,
                "Delete", throughput.deletes,
                "DDL", throughput.ddl,
                "savepoint", throughput.saves);
        out.counter(OLD + "event", "Row changes, DDL and checkpoints committed.", "type", events);
        out.counter(OLD + "ddl_jobs_total", "DDL transactions applied.", throughput.ddl);
        out.counter(OLD + "error_count", "Attempts that met an outage.", "type", health.failures());
        out.histogram(
                OLD + "checkpoint_delay_seconds",
                "The age of each checkpoint when it was saved.",
                throughput.checkpointAges);
        out.histogram(
                OLD + "execute_duration_time", "The seconds to write and commit one batch.", throughput.batchSeconds);
        out.histogram(
                OLD + "query_duration_time",
                "The seconds to write a batch, and to commit it.",
                "type",
                ImmutableMap.of("exec", throughput.writeSeconds, "commit", throughput.commitSeconds));
    }

    private void ofPumps(Exposition out) {
        out.gauge(OLD + "queue_size", "The binlogs of each Pump that wait for the merge.", "name", traffic.queues);
        out.counter(OLD + "disorder_binlog_count", "Binlogs that came after a later one.", traffic.disorders);
        out.histogram(
                OLD + "binlog_reach_duration_time",
                "The seconds from a binlog's commit to its arrival.",
                "nodeID",
                traffic.ages);
        out.histogram(OLD + "read_binlog_size", "The bytes of each binlog.", "nodeID", traffic.sizes);
    }

    private static void ofProcess(Exposition out) {
        Runtime runtime = Runtime.getRuntime();
        long used = runtime.totalMemory() - runtime.freeMemory();
        out.gauge("drainer_heap_bytes", "The heap in use, garbage included.", used);
        out.gauge("drainer_heap_max_bytes", "The most that the heap may take.", runtime.maxMemory());
        long started = ManagementFactory.getRuntimeMXBean().getStartTime();
        out.gauge("process_start_time_seconds", "When the process began, in Unix seconds.", started / 1e3);
        ProcessHandle.current()
                .info()
                .totalCpuDuration()
                .ifPresent(cpu -> out.counter("process_cpu_seconds_total", "The CPU time used.", cpu.toMillis() / 1e3));
    }
}
