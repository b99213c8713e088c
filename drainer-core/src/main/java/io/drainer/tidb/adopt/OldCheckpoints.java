package io.drainer.tidb.adopt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import io.drainer.checkpoint.NodeId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.Connections;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Queries;
import io.drainer.mysql.server.RawConnection;
import io.drainer.mysql.server.SqlFailures;
import io.drainer.mysql.server.SqlText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads and rewrites the Go drainer's checkpoints. It never creates or deletes one. */
final class OldCheckpoints implements AutoCloseable {
    private final GoDrainerSettings settings;
    private final Map<Endpoint, Connection> connections = new HashMap<>();

    private interface Work<T> {
        T run(Connection connection) throws SQLException;
    }

    OldCheckpoints(GoDrainerSettings settings) {
        this.settings = settings;
    }

    /** Empty only if there is surely none. To the Go drainer, a commit ts of 0 is none too. */
    Optional<Savepoint> read(OldPlace place) {
        try {
            Optional<Savepoint> found = place instanceof OldPlace.Row row
                    ? onServer(row, Optional.<String>empty(), connection -> select(connection, row))
                            .map(Savepoint::ofRow)
                    : readFile().map(Savepoint::ofFile);
            return found.filter(savepoint -> savepoint.position().value() > 0);
        } catch (IllegalArgumentException e) {
            throw new DrainerException(
                    ErrorCode.CHECKPOINT_UNUSABLE,
                    "the Go drainer's checkpoint, %s, is damaged: %s".formatted(place, e.getMessage()),
                    "mend it; or remove it, and state the position with 'drainer checkpoint set'",
                    e);
        }
    }

    /** Writes {@code next} if the place still holds {@code seen}, and returns whether it did. */
    boolean swap(OldPlace place, Savepoint seen, Savepoint next) {
        if (place instanceof OldPlace.Row row) {
            String unchanged = "CAST(checkPoint AS BINARY) = " + literal(seen.text());
            return onServer(row, false, connection -> update(connection, row, next, unchanged));
        }
        return writeFileIf(present -> present.text().equals(seen.text()), place, next);
    }

    /**
     * Writes {@code next} if the last writer was this node, and returns whether it did.
     *
     * @param transaction an open one in the downstream, which the write joins if the row is there
     */
    boolean keep(OldPlace place, NodeId node, Savepoint next, @Nullable Connection transaction) {
        if (!(place instanceof OldPlace.Row row)) {
            return writeFileIf(present -> present.isKeptBy(node), place, next);
        }
        String ours = "LOCATE(%s, CAST(checkPoint AS BINARY)) > 0".formatted(literal(Savepoint.signature(node)));
        Work<Boolean> write = connection -> update(connection, row, next, ours);
        return transaction == null ? onServer(row, false, write) : run(row, transaction, false, write);
    }

    /** The applying connection carries only ASCII unchanged. */
    boolean canJoin(OldPlace place) {
        return place instanceof OldPlace.Row row
                && (row.table().inDownstream() || settings.checkpointServer().equals(settings.downstream()))
                && CharMatcher.ascii().matchesAllOf(row.table().name().toString());
    }

    private static Optional<String> select(Connection connection, OldPlace.Row row) throws SQLException {
        return Queries.text(
                connection,
                "SELECT IFNULL(checkPoint, '') FROM %s WHERE clusterID = %s"
                        .formatted(SqlText.quote(row.table().name()), row.clusterId()));
    }

    private static boolean update(Connection connection, OldPlace.Row row, Savepoint next, String condition)
            throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            return statement.executeUpdate("UPDATE %s SET checkPoint = _utf8mb4 %s WHERE clusterID = %s AND %s"
                            .formatted(
                                    SqlText.quote(row.table().name()),
                                    literal(next.toRow()),
                                    row.clusterId(),
                                    condition))
                    > 0;
        }
    }

    /** Means the same under every sql_mode. */
    private static String literal(String text) {
        return "X'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
    }

    /** On a connection that is held between calls, because a node writes with every checkpoint. */
    private synchronized <T> T onServer(OldPlace.Row row, T ifAbsent, Work<T> work) {
        Endpoint server = settings.server(row.table()).orElse(null);
        if (server == null) {
            return ifAbsent;
        }
        try {
            if (!connections.containsKey(server)) {
                connections.put(server, Connections.open(server));
            }
            return run(row, requireNonNull(connections.get(server)), ifAbsent, work);
        } catch (SQLException e) {
            throw failure(row, e);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private <T> T run(OldPlace.Row row, Connection connection, T ifAbsent, Work<T> work) {
        try {
            return work.run(connection);
        } catch (SQLException e) {
            if (MissingTable.causes(e)) {
                return ifAbsent;
            }
            throw failure(row, e);
        }
    }

    private RuntimeException failure(OldPlace.Row row, SQLException cause) {
        String address = settings.server(row.table()).orElseThrow().address();
        return SqlFailures.translate(
                "%s, with the Go drainer's table %s,"
                        .formatted(address, row.table().name()),
                cause);
    }

    private Optional<String> readFile() {
        try {
            return Optional.of(new String(Files.readAllBytes(settings.savepointFile()), UTF_8));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw new DrainerException(
                    ErrorCode.CHECKPOINT_UNUSABLE,
                    "the Go drainer's savepoint cannot be read: " + e,
                    "let this user read and replace it",
                    e);
        }
    }

    private synchronized boolean writeFileIf(Predicate<Savepoint> condition, OldPlace place, Savepoint next) {
        if (read(place).filter(condition).isEmpty()) {
            return false;
        }
        Path draft = settings.savepointFile().resolveSibling("savepoint.new");
        try {
            Files.writeString(
                    draft,
                    next.toFile(),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.TRUNCATE_EXISTING,
                    StandardOpenOption.SYNC);
            Files.move(draft, settings.savepointFile(), StandardCopyOption.ATOMIC_MOVE);
            return true;
        } catch (IOException e) {
            throw new OutageException("the Go drainer's savepoint cannot be written: " + e, e);
        }
    }

    @Override
    public synchronized void close() {
        connections.values().forEach(RawConnection::abort);
        connections.clear();
    }
}
