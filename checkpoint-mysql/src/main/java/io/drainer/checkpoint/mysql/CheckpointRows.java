package io.drainer.checkpoint.mysql;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Maps;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Revision;
import io.drainer.checkpoint.StoreException;
import io.drainer.checkpoint.backend.Backends;
import io.drainer.checkpoint.backend.StoredParts;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads and writes a node's checkpoint: its {@linkplain StoredParts head} in the node's row, and its large parts in another. */
final class CheckpointRows {
    private static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
                    // Whatever was saved must be readable. The server's packet size is the limit.
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .enable(
                    DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
                    DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES,
                    DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES);
    private static final TypeReference<Map<String, Checkpoint.Part>> PARTS = new TypeReference<>() {};

    /** The number in a row's parts, as text. Adding a column for it would take the ALTER privilege. */
    private static final String REVISION =
            "IFNULL(JSON_UNQUOTE(JSON_EXTRACT(parts, '$." + StoredParts.REVISION + ".value')), '0')";

    private static final String WITH_PARTS =
            "%1$s STRAIGHT_JOIN %2$s ON %2$s.node_id = %1$s.node_id".formatted(Tables.NODES, Tables.PARTS);

    private final String location;

    CheckpointRows(String location) {
        this.location = location;
    }

    /** One statement, as is {@link #revise}, so that it can be a part of any transaction. */
    void save(Connection connection, Lease lease, @Nullable Position from, Checkpoint next) throws SQLException {
        update(connection, lease, Tables.NODES + " SET " + assign(next) + " WHERE " + isAt(lease, from));
    }

    Revision revise(Connection connection, Lease lease, Revision from, Checkpoint checkpoint) throws SQLException {
        Revision next = from.next(checkpoint);
        Map<String, Checkpoint.Part> large = StoredParts.large(next);
        String changes = " SET " + assign(StoredParts.head(next, checksum(large)));
        String unchanged = " WHERE " + isAt(lease, from.checkpoint().position()) + " AND " + REVISION + " = '"
                + from.number() + "'";
        update(
                connection,
                lease,
                large.equals(StoredParts.large(from))
                        ? Tables.NODES + changes + unchanged
                        : WITH_PARTS + changes + ", large_parts = " + toJson(large) + unchanged);
        return next;
    }

    private static void update(Connection connection, Lease lease, String clauses) throws SQLException {
        if (!Sql.update(connection, "UPDATE " + clauses)) {
            throw new StoreException.Fenced(lease.node(), lease.epoch());
        }
    }

    private static String assign(Checkpoint head) {
        return "upstream_id = " + Sql.literal(head.upstreamId())
                + ", `position` = " + Sql.literal(head.position().toString())
                + ", parts = " + toJson(head.parts())
                + ", updated_at = UTC_TIMESTAMP(3)";
    }

    private static String isAt(Lease lease, @Nullable Position position) {
        return Tables.NODES + "." + Sql.heldBy(lease) + " AND `position` "
                + (position == null ? "IS NULL" : "= " + Sql.literal(position.toString()));
    }

    private static String toJson(Map<String, Checkpoint.Part> parts) {
        try {
            return Sql.literal(JSON.writeValueAsString(parts));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Shows that one of the two tables was restored without the other. Each commit needs it, so it is made of the hash
     * codes of strings, which the language specifies and each string computes only once.
     */
    private static String checksum(Map<String, Checkpoint.Part> large) {
        return Integer.toHexString(
                Maps.transformValues(large, Checkpoint.Part::value).hashCode());
    }

    Optional<Revision> read(Connection connection, NodeId node) throws SQLException {
        NodeRows.read(connection, node).requireUsable(location);
        String what = NodeRows.describe(node, location);
        String query = "SELECT format_version, upstream_id, `position`, parts, %s FROM " + Tables.NODES
                + " WHERE node_id = %s";
        try {
            // Earlier releases made no table of large parts, so it is asked only if the node's row refers to it.
            Optional<Checkpoint> head =
                    Sql.list(connection, query.formatted("NULL", Sql.literal(node)), row -> head(what, row)).stream()
                            .flatMap(Optional::stream)
                            .findFirst();
            if (head.flatMap(StoredParts::key).isEmpty()) {
                return head.map(whole -> StoredParts.whole(whole, Map.of()));
            }
            // Both in one statement, since the node may be saving.
            String large = "(SELECT large_parts FROM %s p WHERE p.node_id = %s.node_id) AS large_parts"
                    .formatted(Tables.PARTS, Tables.NODES);
            return Sql.list(connection, query.formatted(large, Sql.literal(node)), row -> whole(what, row)).stream()
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException(Tables.PARTS + " is missing"));
        } catch (IllegalArgumentException e) {
            throw Backends.damaged(what, String.valueOf(e.getMessage()), e);
        }
    }

    private static Optional<Revision> whole(String what, ResultSet row) throws SQLException {
        Optional<Checkpoint> head = head(what, row);
        Optional<String> key = head.flatMap(StoredParts::key);
        Map<String, Checkpoint.Part> large =
                key.isEmpty() ? Map.of() : fromJson(requireNonNullElse(row.getString("large_parts"), "{}"));
        checkArgument(
                key.isEmpty() || key.get().equals(checksum(large)),
                "its row in %s is missing, or is of another time",
                Tables.PARTS);
        return head.map(found -> StoredParts.whole(found, large));
    }

    private static Optional<Checkpoint> head(String what, ResultSet row) throws SQLException {
        Backends.requireKnownFormat(what, row.getInt("format_version"), Tables.FORMAT_VERSION);
        String upstreamId = row.getString("upstream_id");
        String text = row.getString("position");
        String json = row.getString("parts");
        if (upstreamId == null && text == null && json == null) {
            return Optional.empty();
        }
        checkArgument(
                upstreamId != null && text != null && json != null,
                "only some of upstream_id, position and parts are NULL");
        Position position = Position.parse(text);
        // A save compares the text, and would take any other spelling for another process's write.
        checkArgument(position.toString().equals(text), "its position is not spelt as Drainer writes it");
        return Optional.of(new Checkpoint(upstreamId, position, fromJson(json)));
    }

    private static Map<String, Checkpoint.Part> fromJson(String json) {
        try {
            Map<String, Checkpoint.Part> parts = JSON.readValue(json, PARTS);
            checkArgument(parts != null && !parts.containsValue(null), "its parts hold a null");
            return parts;
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("its parts are not the expected JSON", e);
        }
    }
}
