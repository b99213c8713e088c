package io.drainer.app;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Strings;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeRecord;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Report;
import io.drainer.checkpoint.StoreException;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.node.health.LaneUse;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.state.ResumeState;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * All that the store knows of one node.
 *
 * @param checkpoint null before the first start, or if it cannot be read; {@code error} then says why
 * @param laneUse as its last owner published it
 */
record NodeStatus(
        NodeRecord record,
        @Nullable ResumeState checkpoint,
        List<TableName> tables,
        Optional<LaneUse> laneUse,
        @Nullable String error) {
    static List<NodeStatus> readAll(CheckpointStore store) {
        ListMultimap<NodeId, TableName> tables = ArrayListMultimap.create();
        // A claim with an empty table name is the right to a database's routines, and no table.
        new TreeMap<>(Maps.filterKeys(store.claims(), name -> !name.table().isEmpty()))
                .forEach((table, node) -> tables.put(node, table));
        return store.nodes().stream()
                .map(record -> read(store, record, tables.get(record.node())))
                .toList();
    }

    static Optional<NodeStatus> read(CheckpointStore store, NodeId id) {
        return readAll(store).stream().filter(each -> each.node().equals(id)).findFirst();
    }

    private static NodeStatus read(CheckpointStore store, NodeRecord record, List<TableName> tables) {
        Optional<LaneUse> laneUse = LaneUse.of(store.figures(record.node(), record.epoch()));
        try {
            ResumeState checkpoint = store.checkpoint(record.node())
                    .map(stored -> ResumeState.of(record.node(), stored))
                    .orElse(null);
            return new NodeStatus(
                    record, checkpoint, tables, laneUse, record.report().error());
        } catch (StoreException.Unusable | DrainerException e) {
            // One node's damaged checkpoint must not hide the others.
            return new NodeStatus(record, null, tables, laneUse, e.getMessage());
        }
    }

    NodeId node() {
        return record.node();
    }

    String state() {
        Report report = record.report();
        if (record.lost()) {
            return "lost";
        }
        // A store gives a new owner the state RUNNING. It has yet to check and to open its relay log.
        if (report.equals(Report.of(NodeState.RUNNING))) {
            return "starting";
        }
        // The checkpoint knows of a copy up to a second before the report does.
        return report.state() == NodeState.RUNNING && isCopyUnfinished()
                ? "copying"
                : report.state().name().toLowerCase(Locale.ROOT);
    }

    Optional<Progress> progress() {
        return Optional.ofNullable(checkpoint).map(ResumeState::progress);
    }

    boolean isRunning() {
        return !record.lost() && !record.report().state().released();
    }

    /** Whether the tables do not all show the same moment yet. */
    boolean isCopyUnfinished() {
        return checkpoint != null && checkpoint.copy().isUnderWay();
    }

    /** The end of the relay log as last reported, if some of it is still to be applied. */
    Optional<Position> receivedBeyondCheckpoint() {
        return Optional.ofNullable(record.report().received())
                .filter(received ->
                        checkpoint != null && !checkpoint.progress().position().covers(received));
    }

    /** Known only while someone measures it. */
    Optional<Double> lagSeconds() {
        return Optional.ofNullable(record.lost() ? null : record.report().lag()).map(lag -> lag.toMillis() / 1000.0);
    }

    /** Unknown for a node that does not run, whatever its last owner said. */
    Optional<Long> lanes() {
        return laneUse.filter(use -> isRunning()).map(LaneUse::lanes);
    }

    /** Those of the last run, if the node does not run. */
    Optional<Long> fallbacks() {
        return laneUse.map(LaneUse::fallbacks);
    }

    ObjectNode toJson() {
        Progress progress = progress().orElse(null);
        return JsonNodeFactory.instance
                .objectNode()
                .put("nodeId", node().value())
                .put("state", state())
                .put("upstreamId", progress == null ? null : Strings.emptyToNull(progress.upstreamId()))
                .put("position", progress == null ? null : progress.position().toString())
                .put(
                        "positionTime",
                        progress == null
                                ? null
                                : progress.time().map(Instant::toString).orElse(null))
                .put("received", Objects.toString(record.report().received(), null))
                .put("epoch", record.epoch())
                .put("owner", record.owner())
                .put("lagSeconds", lagSeconds().orElse(null))
                .put("lanes", lanes().orElse(null))
                .put("fallbacks", fallbacks().orElse(null))
                .putPOJO("tables", Lists.transform(tables, TableName::toString))
                .put("copyUnfinished", isCopyUnfinished())
                .put("error", error);
    }
}
