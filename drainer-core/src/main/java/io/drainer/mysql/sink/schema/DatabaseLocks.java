package io.drainer.mysql.sink.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.drainer.model.error.OutageException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Keeps nodes that share a database from getting between each other's steps: one that finds it empty and drops it, one
 * that changes its default, and one that makes sure of it and creates a table.
 */
record DatabaseLocks(DdlSession downstream) {
    private static final int WAIT_SECONDS = 10;

    /** The names must be in the downstream's case rule. All nodes lock in the same order. */
    void holding(Set<String> databases, Runnable step) {
        List<String> held = new ArrayList<>();
        downstream.withCleanUp(
                () -> {
                    for (String database : new TreeSet<>(databases)) {
                        held.add(acquire(database));
                    }
                    step.run();
                },
                () -> held.forEach(lock -> downstream.execute("SELECT RELEASE_LOCK(?)", lock)));
    }

    private String acquire(String database) {
        String lock = "drainer.database."
                + Hashing.sha256().hashString(database, UTF_8).toString().substring(0, 32);
        if (!downstream.session().one("SELECT GET_LOCK(?, " + WAIT_SECONDS + ")", row -> row.getBoolean(1), lock)) {
            throw new OutageException("another node is changing the downstream database " + database, null);
        }
        return lock;
    }
}
