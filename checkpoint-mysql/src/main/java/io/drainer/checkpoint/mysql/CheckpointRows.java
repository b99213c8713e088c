package io.drainer.checkpoint.mysql;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Maps;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.Checkpoint.Part;
import io.drainer.checkpoint.CheckpointWriter;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Revision;
import io.drainer.checkpoint.backend.Backends;
import io.drainer.checkpoint.backend.StoredParts;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes a node's checkpoint: its {@linkplain StoredParts head} in the node's row, and its large parts in
 * another. Each save is one statement, so that it can be a part of any transaction.
 *
 * @param update runs a statement, and tells whether it matched any row
 */
record CheckpointRows(Predicate<String> update) implements CheckpointWriter {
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
    private static final TypeReference<Map<String, Part>> PARTS = new TypeReference<>() {};

    /** The number in a row's parts, as text. Adding a column for it would take the ALTER privilege. */
    private static final String REVISION =
            "IFNULL(JSON_UNQUOTE(JSON_EXTRACT(parts, '$." + StoredParts.REVISION + ".value')), '0')";

    private static final String WITH_PARTS =
            "%1$s STRAIGHT_JOIN %2$s ON %2$s.node_id = %1$s.node_id".formatted(Tables.NODES, Tables.PARTS);

    private record Stored(Checkpoint head, @Nullable String largeParts) {}

    @Override
    public void save(Lease lease, @Nullable Position from, Checkpoint next) {
        write(lease, "UPDATE %s SET %s WHERE %s".formatted(Tables.NODES, assign(next), isAt(lease, from)));
    }

    @Override
    public Revision revise(Lease lease, Revision from, Checkpoint checkpoint) {
        Revision next = from.next(checkpoint);
        Map<String, Part> large = StoredParts.large(next);
        String target = large.equals(StoredParts.large(from))
                ? Tables.NODES + " SET "
                : WITH_PARTS + " SET large_parts = " + toJson(large) + ", ";
        String unchanged =
                isAt(lease, from.checkpoint().position()) + " AND " + REVISION + " = '" + from.number() + "'";
        write(lease, "UPDATE " + target + assign(StoredParts.head(next, checksum(large))) + " WHERE " + unchanged);
        return next;
    }

    private void write(Lease lease, String statement) {
        Jdbc.requireMatch(update.test(statement), lease);
    }

    private static String assign(Checkpoint head) {
        return "upstream_id = " + Jdbc.literal(head.upstreamId())
                + ", `position` = " + Jdbc.literal(head.position().toString())
                + ", parts = " + toJson(head.parts())
                + ", updated_at = UTC_TIMESTAMP(3)";
    }

    private static String isAt(Lease lease, @Nullable Position position) {
        return Tables.NODES + "." + Jdbc.heldBy(lease) + " AND `position` "
                + (position == null ? "IS NULL" : "= " + Jdbc.literal(position.toString()));
    }

    /** The SQL literal of a JSON object. */
    static String toJson(Map<String, ?> fields) {
        try {
            return Jdbc.literal(JSON.writeValueAsString(fields));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Shows that one of the two tables was restored without the other. Each commit needs it, so it is made of the hash
     * codes of strings, which the language specifies and each string computes only once.
     */
    private static String checksum(Map<String, Part> large) {
        return Integer.toHexString(Maps.transformValues(large, Part::value).hashCode());
    }

    static Optional<Revision> read(Connection connection, NodeId node, String location) throws SQLException {
        NodeRows.read(connection, node).requireUsable(location);
        String what = NodeRows.describe(node, location);
        String rest = ", format_version, upstream_id, `position`, parts FROM " + Tables.NODES + " n WHERE node_id = "
                + Jdbc.literal(node) + " AND COALESCE(upstream_id, `position`, parts) IS NOT NULL";
        try {
            // Earlier releases made no table of large parts, so it is asked only if the node's row refers to it.
            List<Stored> found = Jdbc.list(connection, "SELECT NULL" + rest, row -> decode(what, row));
            if (found.stream().anyMatch(stored -> StoredParts.key(stored.head()).isPresent())) {
                // Both in one statement, since the node may be saving.
                String both =
                        "SELECT (SELECT large_parts FROM " + Tables.PARTS + " p WHERE p.node_id = n.node_id)" + rest;
                found = Jdbc.listIfTableExists(connection, both, row -> decode(what, row))
                        .orElse(found);
            }
            return found.stream().findFirst().map(CheckpointRows::whole);
        } catch (IllegalArgumentException e) {
            throw Backends.damaged(what, String.valueOf(e.getMessage()), e);
        }
    }

    private static Stored decode(String what, ResultSet row) throws SQLException {
        Backends.requireKnownFormat(what, row.getInt("format_version"), Tables.FORMAT_VERSION);
        String upstreamId = row.getString("upstream_id");
        String text = row.getString("position");
        String json = row.getString("parts");
        checkArgument(
                upstreamId != null && text != null && json != null,
                "only some of upstream_id, position and parts are NULL");
        Position position = Position.parse(text);
        // A save compares the text, and would take any other spelling for another process's write.
        checkArgument(position.toString().equals(text), "its position is not spelt as Drainer writes it");
        return new Stored(new Checkpoint(upstreamId, position, fromJson(json)), row.getString(1));
    }

    private static Revision whole(Stored stored) {
        String key = StoredParts.key(stored.head()).orElse(null);
        Map<String, Part> large = key == null || stored.largeParts() == null ? Map.of() : fromJson(stored.largeParts());
        checkArgument(
                key == null || key.equals(checksum(large)),
                "its row in %s is missing, or is of another time",
                Tables.PARTS);
        return StoredParts.whole(stored.head(), large);
    }

    private static Map<String, Part> fromJson(String json) {
        try {
            Map<String, Part> parts = JSON.readValue(json, PARTS);
            checkArgument(parts != null && !parts.containsValue(null), "its parts hold a null");
            return parts;
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("its parts are not the expected JSON", e);
        }
    }
}
