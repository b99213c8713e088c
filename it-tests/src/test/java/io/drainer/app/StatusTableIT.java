package io.drainer.app;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.InMemoryCheckpointStore;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Report;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.node.health.LaneUse;
import io.drainer.model.Progress;
import io.drainer.state.CopyState;
import io.drainer.state.ResumeState;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StatusTableIT {
    private static final Instant NOW = Instant.parse("2024-02-29T12:00:00Z");
    private static final Position APPLIED = new CommitTimestamp(NOW.toEpochMilli() << 18);
    private static final Position RECEIVED = new CommitTimestamp((NOW.toEpochMilli() << 18) + 7);

    private Instant now = NOW;
    private final InMemoryCheckpointStore store = new InMemoryCheckpointStore(() -> now);

    private Lease run(String id, Map<String, Checkpoint.Part> parts, Report report) {
        Lease lease = store.acquire(new NodeId(id), 0, "host pid 1");
        store.save(lease, null, new Checkpoint("42", APPLIED, parts));
        store.renew(lease, report);
        return lease;
    }

    @Test
    void aNodeThatStoppedDuringItsCopyIsNotTakenForConsistent() {
        CopyState copy = CopyState.NONE.restarting(Set.of(new TableName("s", "t")));
        run(
                "half",
                ResumeState.at(Progress.at("42", APPLIED))
                        .withCopy(copy)
                        .toCheckpoint()
                        .parts(),
                Report.of(NodeState.STOPPED));
        List<NodeStatus> nodes = NodeStatus.readAll(store);
        ObjectNode json = nodes.get(0).toJson();

        assertThat(StatusTable.of(nodes))
                .endsWith("not yet consistent: a copy is under way, and goes on at the next run");
        assertThat(json.get("copyUnfinished").asBoolean()).isTrue();
    }

    @Test
    void aNodeIsNotSaidToRunBeforeItHasStartedAndCopied() {
        Lease lease = store.acquire(new NodeId("new"), 0, "host pid 1");
        ResumeState first = ResumeState.at(Progress.at("42", APPLIED));
        store.save(
                lease,
                null,
                first.withCopy(CopyState.NONE.restarting(Set.of(new TableName("s", "t"))))
                        .toCheckpoint());
        assertThat(NodeStatus.readAll(store)).extracting(NodeStatus::state).containsExactly("starting");

        store.renew(lease, new Report(NodeState.RUNNING, APPLIED, null, null));
        assertThat(NodeStatus.readAll(store)).extracting(NodeStatus::state).containsExactly("copying");

        store.save(lease, APPLIED, first.toCheckpoint());
        assertThat(NodeStatus.readAll(store)).extracting(NodeStatus::state).containsExactly("running");
    }

    @Test
    void onlyANodeThatRunsHasLanesWhileItsFallbacksStayUntilItsNextOwner() {
        Report running = new Report(NodeState.RUNNING, APPLIED, Duration.ZERO, null);
        Lease lease = run("busy", Map.of(), running);
        assertLanes("\"lanes\":null,\"fallbacks\":null");

        store.publishFigures(lease, new LaneUse(12, 3).toFigures());
        assertLanes("\"lanes\":12,\"fallbacks\":3", "  lanes: 12, fallbacks: 3");

        now = now.plus(Lease.PERIOD).plusSeconds(1);
        assertLanes("\"lanes\":null,\"fallbacks\":3", "  fallbacks in its last run: 3");
        store.renew(lease, Report.of(NodeState.STOPPED));
        assertLanes("\"lanes\":null,\"fallbacks\":3", "  fallbacks in its last run: 3");

        store.renew(store.acquire(lease.node(), lease.epoch(), "host pid 2"), running);
        assertLanes("\"lanes\":null,\"fallbacks\":null");
    }

    private void assertLanes(String json, String... lines) {
        List<NodeStatus> nodes = NodeStatus.readAll(store);
        assertThat(nodes.get(0).toJson().toString()).contains(json);
        // After the headings, the node's row and its position.
        assertThat(StatusTable.of(nodes).lines().skip(3)).containsExactly(lines);
    }

    @Test
    void everyNodeIsShownEvenBesideOneWhoseCheckpointCannotBeRead() {
        run("dead", Map.of(), new Report(NodeState.RUNNING, APPLIED, Duration.ZERO, null));
        now = now.plus(Lease.PERIOD).plusSeconds(1);
        run("newer", Map.of("novel", new Checkpoint.Part(1, "{}")), Report.of(NodeState.STOPPED));
        Lease waiting = run(
                "waiting", Map.of(), new Report(NodeState.WAITING, RECEIVED, Duration.ofMillis(1500), "two\nlines"));
        store.claim(
                waiting,
                Stream.of("", "a", "b", "c", "d")
                        .map(table -> new TableName("s", table))
                        .collect(toImmutableSet()));

        assertThat(StatusTable.of(NodeStatus.readAll(store)).replaceAll("(?<=UNUSABLE).*", ""))
                .isEqualTo("""
                        NODE     STATE    EPOCH  OWNER       APPLIED UP TO            LAG    TABLES
                        dead     lost     1      host pid 1  2024-02-29 12:00:00 UTC  -      -
                          position: %1$s
                        newer    stopped  1      host pid 1  -                        -      -
                          error: CHECKPOINT_UNUSABLE
                        waiting  waiting  1      host pid 1  2024-02-29 12:00:00 UTC  1.5 s  s.a, s.b, s.c and 1 more
                          position: %1$s
                          received: %2$s
                          error: two
                            lines""".formatted(APPLIED, RECEIVED));
    }
}
