package io.drainer.tidb.adopt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import io.drainer.checkpoint.NodeId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlFailure;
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
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads and rewrites the Go drainer's checkpoints. It never creates or deletes one. */
final class OldCheckpoints implements AutoCloseable {
    private static final String ROLE = "server of the Go drainer's table";

    private final GoDrainerSettings settings;
    private final Map<Endpoint, Session> sessions = new HashMap<>();

    OldCheckpoints(GoDrainerSettings settings) {
        this.settings = settings;
    }

    /** Empty only if there is surely none. To the Go drainer, a commit ts of 0 is none too. */
    Optional<Savepoint> read(OldLocation place) {
        try {
            Optional<Savepoint> found = place instanceof OldLocation.TableRow row
                    ? select(row).map(Savepoint::ofRow)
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
    boolean swap(OldLocation place, Savepoint seen, Savepoint next) {
        if (place instanceof OldLocation.TableRow row) {
            String unchanged = "CAST(checkPoint AS BINARY) = " + literal(seen.text());
            return execute(row, update(row, next, unchanged));
        }
        return writeFileIf(present -> present.text().equals(seen.text()), place, next);
    }

    /**
     * Writes {@code next} if the last writer was this node, and returns whether it did.
     *
     * @param transaction an open one in the downstream, which the write joins if the row is there
     */
    boolean keep(OldLocation place, NodeId node, Savepoint next, @Nullable Connection transaction) {
        if (!(place instanceof OldLocation.TableRow row)) {
            return writeFileIf(present -> present.isKeptBy(node), place, next);
        }
        String ours = "LOCATE(%s, CAST(checkPoint AS BINARY)) > 0".formatted(literal(Savepoint.signature(node)));
        String update = update(row, next, ours);
        return transaction == null ? execute(row, update) : execute(transaction, row, update);
    }

    /** The applying connection carries only ASCII unchanged. */
    boolean canJoin(OldLocation place) {
        return place instanceof OldLocation.TableRow row
                && (row.table().inDownstream() || settings.checkpointServer().equals(settings.downstream()))
                && CharMatcher.ascii().matchesAllOf(row.table().name().toString());
    }

    private Optional<String> select(OldLocation.TableRow row) {
        String query = "SELECT IFNULL(checkPoint, '') FROM %s WHERE clusterID = %s"
                .formatted(SqlText.quote(row.table().name()), row.clusterId());
        return onServer(row, session -> session.findText(query)).flatMap(found -> found);
    }

    private static String update(OldLocation.TableRow row, Savepoint next, String condition) {
        return "UPDATE %s SET checkPoint = _utf8mb4 %s WHERE clusterID = %s AND %s"
                .formatted(SqlText.quote(row.table().name()), literal(next.text()), row.clusterId(), condition);
    }

    /** Means the same under every sql_mode. */
    private static String literal(String text) {
        return "X'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
    }

    private boolean execute(OldLocation.TableRow row, String update) {
        return onServer(row, session -> session.execute(update) > 0).orElse(false);
    }

    /** The store SPI hands over a bare connection. */
    private boolean execute(Connection transaction, OldLocation.TableRow row, String update) {
        try (Statement statement = transaction.createStatement()) {
            statement.setEscapeProcessing(false);
            return statement.executeUpdate(update) > 0;
        } catch (SQLException e) {
            SqlFailure failure = new SqlFailure(e);
            if (ServerError.MISSING_TABLE.contains(failure.error())) {
                return false;
            }
            throw failure.toException("the %s %s"
                    .formatted(ROLE, settings.server(row.table()).orElseThrow().address()));
        }
    }

    /**
     * Empty if there is no such server or table. The session is held between calls, because a node writes with every
     * checkpoint.
     */
    private synchronized <T> Optional<T> onServer(OldLocation.TableRow row, Function<Session, T> work) {
        try {
            return settings.server(row.table())
                    .map(server -> sessions.computeIfAbsent(server, unused -> Session.open(ROLE, server)))
                    .flatMap(session -> ServerError.unless(ServerError.MISSING_TABLE, () -> work.apply(session)));
        } catch (RuntimeException e) {
            close();
            throw e;
        }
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

    private synchronized boolean writeFileIf(Predicate<Savepoint> condition, OldLocation place, Savepoint next) {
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
        sessions.values().forEach(Session::abort);
        sessions.clear();
    }
}
