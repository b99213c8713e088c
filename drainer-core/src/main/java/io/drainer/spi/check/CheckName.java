package io.drainer.spi.check;

import java.util.Locale;

/** Every check, in the order of a report. A kind of upstream or downstream gets those that apply to it. */
public enum CheckName {
    UPSTREAM,
    UPSTREAM_VERSION,
    UPSTREAM_PRIVILEGES,
    BINLOG,
    BINLOG_FORMAT,
    BINLOG_ROW_IMAGE,
    BINLOG_ROW_METADATA,
    BINLOG_FILTER,
    GTID_MODE,
    REPLICA_UPDATES,
    BINLOG_RETENTION,
    DOWNSTREAM,
    DOWNSTREAM_VERSION,
    DOWNSTREAM_PRIVILEGES,
    BROKER,
    TOPIC,
    PROXY,
    NAMED_LOCKS,
    GROUP_REPLICATION,
    ACCOUNT_LIMITS,
    READ_ONLY_SCHEMAS,
    CHECKPOINT_STORE,
    SAME_SERVER,
    LOOP,
    LETTER_CASE,
    PACKET_SIZE,
    POSITION,
    IDENTITY,
    CONFIGURED_START,
    CLAIMS,
    FILTER,
    ROUTES,
    FIRST_COPY,
    TABLES,
    TABLE_KINDS,
    DEFINITIONS,
    CONSTRAINT_NAMES,
    TRIGGERS,
    EVENTS,
    KEYS,
    ENGINES,
    MERGE_TABLES,
    FOREIGN_KEYS,
    REPLAY,
    RELAY_SPACE;

    /** False where going on would lose data, or write another node's. */
    public boolean waivable() {
        return this != POSITION && this != IDENTITY && this != CLAIMS && this != FIRST_COPY;
    }

    /** The setting that waives it, for a user who knows better. */
    public String waiver() {
        return "ignore-checks = [\"" + this + "\"]";
    }

    /** As users write it, such as {@code binlog-format}. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
