package io.drainer.mysql.checks.facts;

import com.google.common.base.Strings;
import io.drainer.mysql.server.Trait;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * One source that a server replicates from by itself.
 *
 * @param sourceUuid empty if the source or the replica is MariaDB
 * @param filtered whether any replicate-* option chooses among the source's changes
 * @param stop the statement that stops it
 */
public record ReplicaChannel(String sourceUuid, String sourceServerId, boolean running, boolean filtered, String stop) {
    private static final List<String> FILTERS = List.of(
            "Do_DB", "Ignore_DB", "Do_Table", "Ignore_Table", "Wild_Do_Table", "Wild_Ignore_Table", "Rewrite_DB");

    /** None if the account may not see them. */
    public static List<ReplicaChannel> of(CheckedServer server) {
        return ifVisible(server).orElse(List.of());
    }

    /** MariaDB's plain SHOW SLAVE STATUS leaves out every channel that has a name. */
    public static Optional<List<ReplicaChannel>> ifVisible(CheckedServer server) {
        if (server.has(Trait.DOMAIN_GTIDS)) {
            return server.session().tryList("SHOW ALL SLAVES STATUS", row -> {
                String name = row.getString("Connection_name");
                return read(row, "Master", "Slave", "STOP SLAVE " + literal(name));
            });
        }
        return server.has(Trait.REPLICA_WORDS)
                ? server.session().tryList("SHOW REPLICA STATUS", row -> read(row, "Source", "Replica", "STOP REPLICA"))
                : server.session().tryList("SHOW SLAVE STATUS", row -> read(row, "Master", "Slave", "STOP SLAVE"));
    }

    private static String literal(String name) {
        return "'" + name.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    private static ReplicaChannel read(ResultSet row, String source, String replica, String stop) throws SQLException {
        // Each flavour and release lacks some of the columns.
        Map<String, String> status = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
            status.put(row.getMetaData().getColumnLabel(column), Strings.nullToEmpty(row.getString(column)));
        }
        return new ReplicaChannel(
                status.getOrDefault(source + "_UUID", ""),
                status.getOrDefault(source + "_Server_Id", ""),
                !"No".equals(status.get(replica + "_IO_Running")),
                FILTERS.stream().anyMatch(filter -> !Strings.isNullOrEmpty(status.get("Replicate_" + filter))),
                stop);
    }

    /**
     * Whether that server is the source. Without a UUID there is only its {@code server_id}, which is 1 on many a server. So
     * one that has no binlog, or says that no replica reads it, is ruled out.
     */
    public boolean readsFrom(CheckedServer source) {
        if (!sourceUuid.isEmpty()) {
            return sourceUuid.equals(source.variable("server_uuid"));
        }
        return sourceServerId.equals(source.variable("server_id"))
                && source.isOn("log_bin")
                && !source.session()
                        .exists("SHOW GLOBAL STATUS WHERE Variable_name = 'Slaves_connected' AND Value = '0'");
    }
}
