package io.drainer.mysql.checks.facts;

import com.google.common.base.Strings;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/**
 * One source that a server replicates from by itself.
 *
 * @param filtered whether any replicate-* option chooses among the source's changes
 */
public record ReplicaChannel(String sourceUuid, boolean running, boolean filtered) {
    private static final List<String> FILTERS = List.of(
            "Do_DB", "Ignore_DB", "Do_Table", "Ignore_Table", "Wild_Do_Table", "Wild_Ignore_Table", "Rewrite_DB");

    /** The statement and its columns have their second names since 8.0.22, and only those since 8.4. */
    public static List<ReplicaChannel> of(CheckedServer server) {
        return server.session()
                .tryList("SHOW REPLICA STATUS", row -> read(row, "Source", "Replica"))
                .or(() -> server.session().tryList("SHOW SLAVE STATUS", row -> read(row, "Master", "Slave")))
                .orElse(List.of());
    }

    private static ReplicaChannel read(ResultSet row, String source, String replica) throws SQLException {
        boolean filtered = false;
        for (String filter : FILTERS) {
            filtered |= !Strings.isNullOrEmpty(row.getString("Replicate_" + filter));
        }
        return new ReplicaChannel(
                Strings.nullToEmpty(row.getString(source + "_UUID")),
                !row.getString(replica + "_IO_Running").equals("No"),
                filtered);
    }
}
