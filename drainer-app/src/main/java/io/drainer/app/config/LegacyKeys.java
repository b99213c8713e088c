package io.drainer.app.config;

import io.drainer.app.toml.Findings;
import io.drainer.app.toml.Section;
import java.util.List;

/** The keys of TiDB Binlog's drainer.toml that set nothing here. Each is accepted with a notice or refused by name. */
final class LegacyKeys {
    private LegacyKeys() {}

    static void read(Section root) {
        Section syncer = root.table("syncer");
        Section to = syncer.table("to");
        syncer.ignore(
                "one connection applies the changes in order, in batches that size themselves",
                List.of(
                        "worker-count",
                        "txn-batch",
                        "enable-dispatch",
                        "disable-dispatch",
                        "enable-detect",
                        "disable-detect"));
        syncer.ignore("loopback control is not supported", List.of("channel-id"));
        syncer.table("relay")
                .ignore(
                        "the relay log is always on, under data-dir, and capped by max-size",
                        List.of("log-dir", "max-file-size"));
        to.ignore("changes to one row are merged wherever that is safe", List.of("merge"));
        to.ignore("a statement may take as long as it needs", List.of("read-timeout"));

        if (syncer.flag("loopback-control").orElse(false)) {
            syncer.problem(
                    "loopback-control",
                    "loopback control is not supported",
                    "remove it, and replicate each table in one direction only");
        }
        for (Section server : List.of(to, to.table("checkpoint"))) {
            refuse(server, "Oracle is not supported", "remove it", "oracle-service-name", "oracle-connect-string");
        }
        refuse(to, "ZooKeeper is not supported", "remove it", "zookeeper-addrs");
    }

    /** For the flags that never had a key. Deployment scripts pass them empty. */
    static void ignoreFlag(Findings reading, OldFlag flag, String value) {
        if (!value.isEmpty()) {
            reading.notice(
                    flag.toString(),
                    "is ignored, because "
                            + switch (flag.name()) {
                                case "metrics-addr", "metrics-interval" ->
                                    "metrics are not pushed; let Prometheus scrape /metrics on addr";
                                case "cache-binlog-count" -> "received changes wait in the relay log";
                                default -> "the Go drainer ignored it too";
                            });
        }
    }

    private static void refuse(Section table, String fault, String remedy, String... keys) {
        for (String key : keys) {
            if (table.isSet(key)) {
                table.problem(key, fault, remedy);
            }
        }
    }
}
