package io.drainer.mysql.checks.server;

import com.google.common.collect.ImmutableList;
import io.drainer.checkpoint.TableName;
import io.drainer.mysql.checks.Wording;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.server.Endpoint;
import io.drainer.spi.Check;
import io.drainer.spi.Verdict;
import java.util.List;
import java.util.Optional;

/**
 * Whether a checkpoint store on another server, or under another account, can be written. A run needs no such check, since
 * it begins by writing its lease.
 *
 * @param apart empty for any other store
 */
public record StoreCheck(String location, Optional<Endpoint> apart) implements Check {
    static final TableName SCHEMA = new TableName("tidb_binlog", "");
    static final ImmutableList<String> STORE = ImmutableList.of("drainer_nodes", "drainer_leases", "drainer_claims");
    /** What the downstream holds of a node whose store is elsewhere. */
    static final ImmutableList<String> MARKS = ImmutableList.of("drainer_marks");

    @Override
    public Verdict judge() {
        if (apart.isEmpty()) {
            return Verdict.pass("the checkpoint store %s can be read".formatted(location));
        }
        try (CheckedServer server = CheckedServer.connect("checkpoint store's server", apart.get())) {
            if (server.isReadOnly()) {
                return Verdict.fail(
                        server.name() + " is read-only",
                        Wording.sql("SET GLOBAL read_only = OFF", "on the " + server.side()));
            }
            if (ReadOnlySchemasCheck.readOnly(server).contains(SCHEMA.schema())) {
                return Verdict.fail(
                        "%s is READ ONLY on %s".formatted(SCHEMA.schema(), server.name()),
                        Wording.sql(
                                "ALTER DATABASE %s READ ONLY = 0".formatted(SCHEMA.schema()),
                                "on the " + server.side()));
            }
            PrivilegeNeeds needs = new PrivilegeNeeds(server.grants(), server.side());
            requirePrivileges(server, STORE, needs);
            return needs.verdict();
        }
    }

    static void requirePrivileges(CheckedServer server, List<String> tables, PrivilegeNeeds needs) {
        List<String> present = server.list(
                "SELECT table_name FROM information_schema.tables WHERE table_schema = ?",
                row -> row.getString(1),
                SCHEMA.schema());
        if (present.containsAll(tables)) {
            tables.forEach(table -> needs.require(
                    List.of("SELECT", "INSERT", "UPDATE", "DELETE"), new TableName(SCHEMA.schema(), table)));
        } else {
            needs.require(List.of("SELECT", "INSERT", "UPDATE", "DELETE", "CREATE"), SCHEMA);
        }
    }
}
