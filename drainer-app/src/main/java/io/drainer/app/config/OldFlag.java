package io.drainer.app.config;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import org.jspecify.annotations.Nullable;

/**
 * A flag of the Go drainer. It and its environment variable override a key of the file.
 *
 * @param key dotted; null for a flag that sets nothing here
 * @param isSwitch true or false, and never followed by its value as a word of its own
 */
public record OldFlag(String name, @Nullable String key, boolean isSwitch) {

    public static final ImmutableList<OldFlag> ALL = ImmutableList.of(
            value("node-id", "node-id"),
            value("addr", "addr"),
            value("advertise-addr", "advertise-addr"),
            value("data-dir", "data-dir"),
            value("pd-urls", "pd-urls"),
            value("detect-interval", "detect-interval"),
            value("initial-commit-ts", "initial-commit-ts"),
            value("compressor", "compressor"),
            value("synced-check-time", "synced-check-time"),
            value("log-file", "log-file"),
            value("L", "log-level"),
            value("dest-db-type", "syncer.db-type"),
            value("c", "syncer.worker-count"),
            value("txn-batch", "syncer.txn-batch"),
            value("ignore-schemas", "syncer.ignore-schemas"),
            value("channel-id", "syncer.channel-id"),
            value("relay-log-dir", "syncer.relay.log-dir"),
            value("relay-max-file-size", "syncer.relay.max-file-size"),
            value("metrics-addr", null),
            value("metrics-interval", null),
            value("cache-binlog-count", null),
            value("log-rotate", null),
            syncerSwitch("safe-mode"),
            syncerSwitch("sync-ddl"),
            syncerSwitch("enable-dispatch"),
            syncerSwitch("disable-dispatch"),
            syncerSwitch("enable-detect"),
            syncerSwitch("disable-detect"),
            syncerSwitch("loopback-control"),
            syncerSwitch("load-schema-snapshot"));

    private static OldFlag value(String name, @Nullable String key) {
        return new OldFlag(name, key, false);
    }

    private static OldFlag syncerSwitch(String name) {
        return new OldFlag(name, "syncer." + name, true);
    }

    public String variable() {
        return "BINLOG_SERVER_" + Ascii.toUpperCase(name).replace('-', '_');
    }

    /** For a flag that has no key. */
    String whyIgnored() {
        return switch (name) {
            case "metrics-addr", "metrics-interval" -> "metrics are not pushed; let Prometheus scrape /metrics on addr";
            case "cache-binlog-count" -> "received changes wait in the relay log";
            default -> "the Go drainer ignored it too";
        };
    }

    @Override
    public String toString() {
        return "-%s or %s".formatted(name, variable());
    }
}
