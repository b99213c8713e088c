package io.drainer.app.config;

import io.drainer.app.toml.Section;
import java.util.List;

/** The keys of TiDB Binlog's drainer.toml that set nothing here. Each is accepted with a notice or refused by name. */
final class LegacyKeys {
    private static final String NO_LOOPBACK = "loopback control is not supported";

    private LegacyKeys() {}

    static void read(Section syncer) {
        syncer.ignore("batches size themselves", "txn-batch");
        syncer.ignore("changes that depend on each other are always kept in order", "enable-detect", "disable-detect");
        syncer.ignore(NO_LOOPBACK, "channel-id");
        if (syncer.flag("loopback-control").orElse(false)) {
            syncer.problem(
                    "loopback-control", NO_LOOPBACK, "remove it, and replicate each table in one direction only");
        }
        Section relay = syncer.table("relay");
        relay.ignore("the relay log is always on, under data-dir, and capped by max-size", "log-dir", "max-file-size");

        Section to = syncer.table("to");
        to.ignore("changes to one row are merged wherever that is safe", "merge");
        to.ignore("a statement may take as long as it needs", "read-timeout");
        for (Section server : List.of(to, to.table("checkpoint"))) {
            server.refuse("oracle-service-name", "Oracle is not supported", "remove it");
            server.refuse("oracle-connect-string", "Oracle is not supported", "remove it");
        }
        to.refuse("zookeeper-addrs", "ZooKeeper is not supported", "remove it");
    }
}
