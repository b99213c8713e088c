package io.drainer.it.pairs;

import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import java.nio.file.Path;

/** The moves that a server's own replication cannot make, and the ways back. */
enum Pair {
    MYSQL_5_7_TO_MYSQL(ServerKind.MYSQL_5_7, ServerKind.MYSQL),
    MARIADB_TO_MYSQL(ServerKind.MARIADB, ServerKind.MYSQL),
    MYSQL_TO_MARIADB(ServerKind.MYSQL, ServerKind.MARIADB),
    MYSQL_TO_MYSQL_5_7(ServerKind.MYSQL, ServerKind.MYSQL_5_7),
    MARIADB_TO_MARIADB(ServerKind.MARIADB, ServerKind.MARIADB);

    final ServerKind from;
    final ServerKind to;

    Pair(ServerKind from, ServerKind to) {
        this.from = from;
        this.to = to;
    }

    MySqlServer upstream() {
        return SharedServers.upstream(from);
    }

    MySqlServer downstream() {
        return SharedServers.downstream(to);
    }

    /** A new node. A default collation that the downstream lacks is mapped as {@code check} suggests, for the sake of keys. */
    Drainer node(Path folder) {
        String id = SharedServers.uniqueName("node");
        Drainer node = Drainer.of(folder.resolve(id), id, upstream(), downstream());
        String usual = upstream().value("SELECT @@collation_server");
        if (downstream()
                .column(
                        "SELECT 1 FROM information_schema.collation_character_set_applicability WHERE ? IN (collation_name, CONCAT(character_set_name, '_', collation_name))",
                        usual)
                .isEmpty()) {
            node.set(
                    "syncer.collations." + usual,
                    switch (to) {
                        case MYSQL -> "utf8mb4_0900_ai_ci";
                        case MYSQL_5_7 -> "utf8mb4_unicode_520_ci";
                        case MARIADB -> "utf8mb4_uca1400_nopad_ai_ci";
                    });
        }
        return node;
    }
}
