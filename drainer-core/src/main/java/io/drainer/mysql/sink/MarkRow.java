package io.drainer.mysql.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.backend.StoredParts;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.model.table.SystemSchemas;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlFailure;
import io.drainer.mysql.sink.schema.OwnTable;
import io.drainer.state.CheckpointText;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One node's mark in the downstream. Text travels as hexadecimal literals, which mean the same on every session.
 *
 * <p>Every write is conditional on the stamp that it replaces, so marks form a chain as saves do. The {@linkplain
 * StoredParts large parts} have a second row, under a key that no node-id can be. It is written only when they change, in
 * one statement with the first row, which refers to it by its stamp. A row with an empty stamp counts as none.
 */
final class MarkRow {
    private static final OwnTable MARKS = new OwnTable(
            "drainer_marks",
            "node_id VARBINARY(128) NOT NULL PRIMARY KEY, stamp VARBINARY(64) NOT NULL, checkpoint LONGBLOB NOT NULL");
    private static final String TABLE = MARKS.qualified();

    private final Session session;
    private final NodeId node;
    private final String largeKey;

    private final Large large;

    /** What was last put into the second row. Any failure ends all sessions that share this, so no rollback can undo it. */
    private static final class Large {
        Map<String, Checkpoint.Part> parts = Map.of();
        String stamp = "";
    }

    private record Content(String stamp, String checkpoint) {}

    MarkRow(Session session, NodeId node) {
        this(session, node, new Large());
    }

    private MarkRow(Session session, NodeId node, Large large) {
        this.session = session;
        this.node = node;
        this.largeKey = "\0" + node.digest();
        this.large = large;
    }

    /** The same mark, for another lane. Lanes take turns at it. */
    MarkRow through(Session lane) {
        return new MarkRow(lane, node, large);
    }

    Optional<Checkpoint> read() {
        Map<String, Content> rows = rows();
        return Optional.ofNullable(rows.get(node.value())).map(row -> {
            Checkpoint head = CheckpointText.parse(node, row.checkpoint());
            Map<String, Checkpoint.Part> parts = StoredParts.key(head)
                    .map(stamp -> largeParts(rows.get(largeKey), stamp))
                    .orElse(Map.of());
            return StoredParts.whole(head, parts).checkpoint();
        });
    }

    private Map<String, Content> rows() {
        String query =
                "SELECT node_id, stamp, checkpoint FROM %s WHERE %s AND stamp <> ''".formatted(TABLE, bothRows());
        Supplier<List<Map.Entry<String, Content>>> select = () -> session.list(
                query,
                row -> Map.entry(text(row.getBytes(1)), new Content(text(row.getBytes(2)), text(row.getBytes(3)))));
        return ImmutableMap.copyOf(explaining(() -> ServerError.unless(ServerError.MISSING_TABLE, select))
                .orElse(List.of()));
    }

    private Map<String, Checkpoint.Part> largeParts(@Nullable Content row, String stamp) {
        if (row == null || !row.stamp().equals(stamp)) {
            throw new DrainerException(
                    ErrorCode.CHECKPOINT_UNUSABLE,
                    "the mark of node %s in %s is damaged: its second row is missing, or is of another time"
                            .formatted(node, TABLE),
                    "restore the whole table, or state the position with 'drainer checkpoint set'");
        }
        return CheckpointText.parse(node, row.checkpoint()).parts();
    }

    /** Replaces whatever mark there is, and may commit an open transaction. */
    void put(String stamp, Checkpoint mark) {
        explaining(() -> MARKS.write(session, insertIfAbsent(node.value())));
        Content present = rows().get(node.value());
        replace(present == null ? "" : present.stamp(), stamp, mark);
    }

    void replace(String replaced, String stamp, Checkpoint next) {
        Map<String, Checkpoint.Part> nextLarge = StoredParts.large(next);
        if (nextLarge.equals(large.parts)) {
            update("%s SET %s WHERE %s"
                    .formatted(TABLE, assign("", stamp, StoredParts.head(next, large.stamp)), key(replaced)));
            return;
        }
        if (large.stamp.isEmpty()) {
            explaining(() -> session.execute(insertIfAbsent(largeKey)));
        }
        update(
                "%1$s head, %1$s large SET %2$s, %3$s WHERE head.node_id = %4$s AND head.stamp = %5$s AND large.node_id = %6$s"
                        .formatted(
                                TABLE,
                                assign("head.", stamp, StoredParts.head(next, stamp)),
                                assign("large.", stamp, new Checkpoint(next.upstreamId(), next.position(), nextLarge)),
                                literal(node.value()),
                                literal(replaced),
                                literal(largeKey)));
        large.parts = nextLarge;
        large.stamp = stamp;
    }

    private static String insertIfAbsent(String key) {
        return "INSERT IGNORE INTO %s (node_id, stamp, checkpoint) VALUES (%s, '', '')".formatted(TABLE, literal(key));
    }

    private static String assign(String row, String stamp, Checkpoint content) {
        return row + "stamp = " + literal(stamp) + ", " + row + "checkpoint = "
                + literal(CheckpointText.print(content));
    }

    private void update(String clauses) {
        if (explaining(() -> session.execute("UPDATE " + clauses)) == 0) {
            throw changed(null);
        }
    }

    void requireStamp(String stamp) {
        if (!explaining(() -> session.exists("SELECT 1 FROM " + TABLE + " WHERE " + key(stamp)))) {
            throw changed(null);
        }
    }

    void delete() {
        if (!rows().isEmpty()) {
            explaining(() -> session.execute("DELETE FROM " + TABLE + " WHERE " + bothRows()));
        }
    }

    /** An outage, since the next connection reads the mark anew and judges it. */
    private OutageException changed(@Nullable Throwable cause) {
        return new OutageException(
                "%s no longer has the mark that node %s left in %s".formatted(session.name(), node, TABLE), cause);
    }

    @CanIgnoreReturnValue
    private <T> T explaining(Supplier<T> work) {
        try {
            return work.get();
        } catch (DrainerException e) {
            SqlFailure failure = SqlFailure.orThrow(e);
            throw switch (failure.error()) {
                case NO_SUCH_DATABASE, NO_SUCH_TABLE -> changed(failure.cause());
                case DATABASE_DENIED, TABLE_DENIED ->
                    new DrainerException(
                            ErrorCode.ACCESS_DENIED,
                            "node %s cannot keep its mark in %s, by which it notices a restore of %s: %s"
                                    .formatted(node, TABLE, session.name(), failure.describe()),
                            "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE ON " + SystemSchemas.OWN
                                    + ".* to the account there",
                            failure.cause());
                default -> e;
            };
        }
    }

    private String bothRows() {
        return "node_id IN (%s, %s)".formatted(literal(node.value()), literal(largeKey));
    }

    private String key(String stamp) {
        return "node_id = " + literal(node.value()) + " AND stamp = " + literal(stamp);
    }

    private static String text(byte[] bytes) {
        return new String(bytes, UTF_8);
    }

    private static String literal(String text) {
        return "X'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
    }
}
