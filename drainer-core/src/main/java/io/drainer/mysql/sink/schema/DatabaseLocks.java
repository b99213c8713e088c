package io.drainer.mysql.sink.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.RawConnection;
import io.drainer.mysql.server.SqlText;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Keeps nodes that share a database from getting between each other's steps: one that finds it empty and drops it, one
 * that changes its default, and one that makes sure of it and creates a table.
 */
final class DatabaseLocks {
    private static final int WAIT_SECONDS = 10;

    private final RawConnection connection;

    DatabaseLocks(RawConnection connection) {
        this.connection = connection;
    }

    /** The names must be in the downstream's case rule. All nodes lock in the same order. */
    void holding(Set<String> databases, DdlStep step) throws SQLException {
        List<String> held = new ArrayList<>();
        DdlStep.withCleanUp(
                connection,
                () -> {
                    for (String database : new TreeSet<>(databases)) {
                        held.add(acquire(database));
                    }
                    step.run();
                },
                () -> {
                    for (String lock : held) {
                        connection.execute("SELECT RELEASE_LOCK('" + lock + "')");
                    }
                });
    }

    private String acquire(String database) throws SQLException {
        String lock = "drainer.database."
                + Hashing.sha256().hashString(database, UTF_8).toString().substring(0, 32);
        SqlText query = SqlText.of("SELECT GET_LOCK('" + lock + "', " + WAIT_SECONDS + ")");
        if (!connection.list(query, row -> row.getBoolean(1)).get(0)) {
            throw new OutageException("another node is changing the downstream database " + database, null);
        }
        return lock;
    }
}
