package io.drainer.it.bench;

import io.drainer.it.fixture.MySqlServer;
import java.util.Locale;

/** Whether the downstream syncs its commits. */
enum Durability {
    DURABLE("innodb_flush_log_at_trx_commit = 1, GLOBAL sync_binlog = 1"),
    RELAXED("innodb_flush_log_at_trx_commit = 2, GLOBAL sync_binlog = 0");

    private final String settings;

    Durability(String settings) {
        this.settings = settings;
    }

    void applyTo(MySqlServer server) {
        server.execute("SET GLOBAL " + settings);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
