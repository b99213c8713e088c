package io.drainer.app;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeRecord;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Report;
import io.drainer.checkpoint.StoreException;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.state.ResumeState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * All that the store knows of one node.
 *
 * @param checkpoint null before the first start, or if it cannot be read; {@code error} then says why
 */
record NodeStatus(
        NodeRecord record,
        @Nullable ResumeState checkpoint,
        List<TableName> tables,
        @Nullable String error) {
    static List<NodeStatus> readAll(CheckpointStore store) {
        Map<NodeId, List<TableName>> tables = new HashMap<>();
        // A claim with an empty table name is the right to a database's routines, and no table.
        new TreeMap<>(Maps.filterKeys(store.claims(), name -> !name.table().isEmpty()))
                .forEach((table, node) -> tables.computeIfAbsent(node, unused -> new ArrayList<>())
                        .add(table));
        return store.nodes().stream()
                .map(record -> read(store, record, tables.getOrDefault(record.node(), List.of())))
                .toList();
    }

    private static NodeStatus read(CheckpointStore store, NodeRecord record, List<TableName> tables) {
        try {
            ResumeState checkpoint = store.checkpoint(record.node())
                    .map(stored -> ResumeState.of(record.node(), stored))
                    .orElse(null);
            return new NodeStatus(record, checkpoint, tables, record.report().error());
        } catch (StoreException.Unusable | DrainerException e) {
            // One node's damaged checkpoint must not hide the others.
            return new NodeStatus(record, null, tables, e.getMessage());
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
                .filter(received -> progress()
                        .filter(applied -> !applied.position().covers(received))
                        .isPresent());
    }

    /** Known only while someone measures it. */
    Optional<Double> lagSeconds() {
        return Optional.ofNullable(record.lost() ? null : record.report().lag()).map(lag -> lag.toMillis() / 1000.0);
    }

    void writeTo(ObjectNode json) {
        json.put("nodeId", node().value());
        json.put("state", state());
        json.put(
                "upstreamId",
                progress().map(Progress::upstreamId).map(Strings::emptyToNull).orElse(null));
        json.put(
                "position",
                progress().map(progress -> progress.position().toString()).orElse(null));
        json.put(
                "positionTime",
                progress().flatMap(Progress::time).map(Instant::toString).orElse(null));
        json.put("received", Objects.toString(record.report().received(), null));
        json.put("epoch", record.epoch());
        json.put("owner", record.owner());
        json.put("lagSeconds", lagSeconds().orElse(null));
        ArrayNode names = json.putArray("tables");
        tables.forEach(table -> names.add(table.toString()));
        json.put("copyUnfinished", isCopyUnfinished());
        json.put("error", error);
    }
}
