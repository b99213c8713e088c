package io.drainer.mysql.cutover;

import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.ListedTable;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Grants;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.SqlText;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The server hides triggers and events, with no error, from an account that may not change them. */
final class Privileges {
    private Privileges() {}

    /** Returns if the account sees all of the node's. */
    static void require(Endpoint upstream, Filter filter) {
        try (CheckedServer server = CheckedServer.connect("upstream", upstream)) {
            Grants grants = server.grants();
            Set<String> lacking = new TreeSet<>();
            for (ListedTable listed : server.catalog().listTables(false)) {
                TableName table = listed.name();
                if (!listed.isView() && filter.includes(table) && !grants.has("TRIGGER", table)) {
                    lacking.add(
                            "GRANT TRIGGER ON %s.* TO %s".formatted(SqlText.quote(table.schema()), grants.account()));
                }
            }
            List<String> databases = server.catalog().databases();
            for (String database : databases) {
                if (filter.takesDatabaseWhole(database) && !grants.has("EVENT", new TableName(database, ""))) {
                    lacking.add("GRANT EVENT ON %s.* TO %s".formatted(SqlText.quote(database), grants.account()));
                }
            }
            if (!lacking.isEmpty()) {
                throw new DrainerException(
                        ErrorCode.ACCESS_DENIED,
                        server.name() + " hides triggers or events from " + grants.account(),
                        "run there: " + String.join("; ", lacking));
            }
            if (databases.stream().noneMatch(filter::includesDatabase)) {
                throw new DrainerException(
                        ErrorCode.ACCESS_DENIED,
                        server.name() + " shows none of the node's databases to " + grants.account(),
                        "correct the filters, or grant TRIGGER and EVENT on those databases");
            }
        }
    }
}
