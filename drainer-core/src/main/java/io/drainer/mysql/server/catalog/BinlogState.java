package io.drainer.mysql.server.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.Trait;
import java.util.List;
import java.util.Map;

/** What a server says of its binlog. */
public record BinlogState(Session session) {
    /** A binlog file that the server still has. */
    public record ListedFile(String name, long size) {
        public BinlogOffset start() {
            return new BinlogOffset(name, BinlogOffset.FIRST_EVENT);
        }
    }

    public boolean isOn() {
        return global("log_bin").equals("1");
    }

    /**
     * The id that a node's checkpoint names this server by: its {@code server_uuid}. MariaDB has none, and many servers
     * keep the default {@code server_id}, so its id also has a digest of where it runs, as in {@code mariadb-7-1f0c3a9e52d4}.
     */
    public String id() {
        if (!session.has(Trait.DOMAIN_GTIDS)) {
            return session.server().uuid();
        }
        return session.text("""
                SELECT CONCAT('mariadb-', @@GLOBAL.server_id, '-',
                    LEFT(SHA2(CONCAT_WS(' ', @@GLOBAL.hostname, @@GLOBAL.port, @@GLOBAL.datadir), 256), 12))""");
    }

    /** Whether that {@link #id} is of a MariaDB server with this {@code server_id}. */
    public static boolean hasServerId(String id, long serverId) {
        return id.startsWith("mariadb-" + serverId + "-");
    }

    /** Changes with the server, with each of its restarts, and with each RESET, which may have been of its binlog. */
    public String incarnation() {
        // Uptime is counted up to the session's clock, so the two must be read at one instant. MariaDB may forbid
        // stopping
        // the clock, but has the status in a table that every account can read.
        List<Long> startAndResets =
                session.has(Trait.DOMAIN_GTIDS) ? session.list("""
                        SELECT IF(variable_name = 'UPTIME', UNIX_TIMESTAMP() - variable_value, variable_value + 0)
                        FROM information_schema.global_status WHERE variable_name IN ('UPTIME', 'COM_RESET')
                        ORDER BY variable_name DESC""", row -> row.getLong(1)) : withClockStopped();
        return "%s started %s resets %s".formatted(id(), startAndResets.get(0), startAndResets.get(1));
    }

    private List<Long> withClockStopped() {
        session.execute("SET timestamp = " + Integer.MAX_VALUE);
        Map<String, Long> status = ImmutableMap.copyOf(session.list(
                "SHOW GLOBAL STATUS WHERE Variable_name IN ('Uptime', 'Com_reset')",
                row -> Map.entry(row.getString(1), Long.parseUnsignedLong(row.getString(2)))));
        session.execute("SET timestamp = DEFAULT");
        return List.of(
                Integer.MAX_VALUE - requireNonNull(status.get("Uptime")), requireNonNull(status.get("Com_reset")));
    }

    public long serverId() {
        return Long.parseLong(global("server_id"));
    }

    /** MariaDB numbers every transaction, and has no such setting. */
    public String gtidMode() {
        return session.has(Trait.DOMAIN_GTIDS) ? "ON" : global("gtid_mode");
    }

    /** The end of the binlog, by GTID if the server has them. */
    public Position latest() {
        if (session.has(Trait.DOMAIN_GTIDS)) {
            return new DomainState(session).end();
        }
        return gtidMode().equals("ON") ? executed() : end();
    }

    /** The start of the oldest file, by GTID if the server has them. */
    public Position earliest() {
        if (session.has(Trait.DOMAIN_GTIDS)) {
            return new DomainState(session).earliest();
        }
        return gtidMode().equals("ON") ? purged() : files().get(0).start();
    }

    public GtidSet executed() {
        return GtidSet.parse(global("gtid_executed"));
    }

    /** Those that are being committed, or applied by a replica. The server prints each with "#" and its thread's id. */
    public GtidSet owned() {
        return GtidSet.parse(global("gtid_owned").replaceAll("#[0-9]+", ""));
    }

    public GtidSet purged() {
        return GtidSet.parse(global("gtid_purged"));
    }

    /** Oldest first. */
    public List<ListedFile> files() {
        return session.list("SHOW BINARY LOGS", row -> new ListedFile(row.getString(1), row.getLong(2)));
    }

    public BinlogOffset end() {
        return session.one(
                session.flavour().binlogStatusQuery(), row -> new BinlogOffset(row.getString(1), row.getLong(2)));
    }

    /** The end, as a position of the same kind as another. */
    public Position endLike(Position other) {
        requireUnderstands(other);
        if (other instanceof DomainGtids) {
            return new DomainState(session).end();
        }
        return other instanceof GtidSet ? executed() : end();
    }

    /** Refuses a position that belongs to another family of servers. */
    public void requireUnderstands(Position position) {
        boolean hasDomains = session.has(Trait.DOMAIN_GTIDS);
        if (position instanceof BinlogOffset || (hasDomains ? DomainGtids.class : GtidSet.class).isInstance(position)) {
            return;
        }
        String kind = position instanceof CommitTimestamp
                ? "a TiDB commit ts"
                : position instanceof GtidSet ? "a MySQL GTID set" : "a MariaDB GTID position";
        throw new DrainerException(
                ErrorCode.WRONG_UPSTREAM,
                "position %s is %s, but the upstream is a %s server"
                        .formatted(position, kind, session.flavour().product()),
                "use another node-id for this upstream, or name %s or a file:offset with `drainer checkpoint set` (on a first start, with `start` in [source])"
                        .formatted(hasDomains ? "GTIDs such as 0-1-23 (0-0-0 for none)" : "a GTID set"));
    }

    private String global(String name) {
        return session.text("SELECT @@GLOBAL." + name);
    }
}
