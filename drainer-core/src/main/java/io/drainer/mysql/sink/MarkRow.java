package io.drainer.mysql.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.NodeId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlFailure;
import io.drainer.mysql.sink.schema.OwnTable;
import io.drainer.state.CheckpointText;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One node's row in the downstream's table of marks. Text travels as hexadecimal literals, which mean the same on every session. */
record MarkRow(Session session, NodeId node) {
    private static final OwnTable MARKS = new OwnTable(
            "drainer_marks",
            "node_id VARBINARY(128) NOT NULL PRIMARY KEY, stamp VARBINARY(64) NOT NULL, checkpoint LONGBLOB NOT NULL");
    private static final String TABLE = MARKS.qualified();

    Optional<Checkpoint> read() {
        return explaining(() -> ServerError.unless(
                        ServerError.MISSING_TABLE,
                        () -> session.first(
                                "SELECT checkpoint FROM " + TABLE + " WHERE " + key(),
                                row -> new String(row.getBytes(1), UTF_8))))
                .flatMap(found -> found)
                .map(text -> CheckpointText.parse(node, text));
    }

    /** Writes the row whatever it holds, and may commit an open transaction. */
    void put(String stamp, Checkpoint mark) {
        String replace = "REPLACE INTO %s (node_id, stamp, checkpoint) VALUES (%s, %s, %s)"
                .formatted(TABLE, literal(node.value()), literal(stamp), literal(CheckpointText.print(mark)));
        explaining(() -> MARKS.write(session, () -> session.execute(replace)));
    }

    void replace(String replaced, String stamp, Checkpoint next) {
        String update = "UPDATE " + TABLE + " SET stamp = " + literal(stamp) + ", checkpoint = "
                + literal(CheckpointText.print(next)) + " WHERE " + key(replaced);
        if (explaining(() -> session.execute(update)) != 1) {
            throw changed(null);
        }
    }

    void requireStamp(String stamp) {
        if (!explaining(() -> session.exists("SELECT 1 FROM " + TABLE + " WHERE " + key(stamp)))) {
            throw changed(null);
        }
    }

    void delete() {
        if (read().isPresent()) {
            explaining(() -> session.execute("DELETE FROM " + TABLE + " WHERE " + key()));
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
                            "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE ON " + OwnTable.SCHEMA
                                    + ".* to the account there",
                            failure.cause());
                default -> e;
            };
        }
    }

    private String key() {
        return "node_id = " + literal(node.value());
    }

    private String key(String stamp) {
        return key() + " AND stamp = " + literal(stamp);
    }

    private static String literal(String text) {
        return "X'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
    }
}
