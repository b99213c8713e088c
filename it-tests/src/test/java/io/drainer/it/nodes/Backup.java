package io.drainer.it.nodes;

import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The tables of some databases, set aside on their own server, which is quicker than a copy of its files. */
final class Backup {
    private final MySqlServer server;
    private final Map<String, String> copies = new HashMap<>();

    /** Nothing may write meanwhile. A database that does not exist is restored as an empty one. */
    Backup(MySqlServer server, String... databases) {
        this.server = server;
        for (String database : databases) {
            copies.put(database, SharedServers.uniqueName("backup"));
        }
        copies.forEach(this::copy);
    }

    /** The database that holds the copies of this one's tables. */
    String copyOf(String database) {
        return copies.get(database);
    }

    void restore() {
        copies.forEach((database, copy) -> copy(copy, database));
    }

    private void copy(String from, String to) {
        List<String> statements = new ArrayList<>(List.of("DROP DATABASE IF EXISTS " + to, "CREATE DATABASE " + to));
        for (String table :
                server.column("SELECT table_name FROM information_schema.tables WHERE table_schema = ?", from)) {
            statements.add("CREATE TABLE %2$s.%3$s LIKE %1$s.%3$s".formatted(from, to, table));
            statements.add("INSERT INTO %2$s.%3$s SELECT * FROM %1$s.%3$s".formatted(from, to, table));
        }
        server.execute(statements.toArray(String[]::new));
    }
}
