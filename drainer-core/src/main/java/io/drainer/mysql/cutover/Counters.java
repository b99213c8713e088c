package io.drainer.mysql.cutover;

import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.mapping.TableMap;
import io.drainer.model.table.ListedTable;
import io.drainer.model.table.TableKind;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Raises the downstream's AUTO_INCREMENT counters to the upstream's. Inserts that were rolled back, and rows that were
 * deleted before a copy, have used up numbers that no replicated row shows, and that the application may have given out.
 */
final class Counters {
    /** The mode is that of the quoting here, and lets a table be rebuilt with any value that it already holds. */
    private static final String SETTINGS = """

            -- AUTO_INCREMENT counters. Each is raised only if it is lower than the upstream's.
            SET NAMES utf8mb4, sql_mode = 'ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO';
            /*!80003 SET @drainer_expiry = @@information_schema_stats_expiry, information_schema_stats_expiry = 0 */;
            """;

    private static final String RAISE = """
            SET @drainer_sql = IF((SELECT IFNULL(auto_increment, 1) FROM information_schema.tables WHERE table_schema = ? AND table_name = ?) < %s
                AND EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = ? AND table_name = ? AND extra LIKE '%%auto_increment%%'),
                ?, 'DO 0');
            PREPARE drainer_raise FROM @drainer_sql;
            EXECUTE drainer_raise;
            """;

    private static final String RESET = """
            DEALLOCATE PREPARE drainer_raise;
            /*!80003 SET information_schema_stats_expiry = @drainer_expiry */;
            """;

    private Counters() {}

    /** Empty if no table has used a number. */
    static String sql(Session upstream, TableMap tables) {
        if (upstream.has(Trait.DATA_DICTIONARY)) {
            // Or the server would answer from statistics that are up to a day old.
            upstream.execute("SET SESSION information_schema_stats_expiry = 0");
        }
        Map<TableName, BigInteger> next = new TreeMap<>();
        for (TableName source : tables.sources()) {
            read(upstream, source).ifPresent(number -> next.merge(tables.targetOf(source), number, BigInteger::max));
        }
        StringBuilder sql = new StringBuilder();
        next.forEach((table, number) -> {
            String alter = "ALTER TABLE %s AUTO_INCREMENT = %s".formatted(SqlText.quote(table), number);
            sql.append(SqlText.bind(
                    RAISE.formatted(number), table.schema(), table.table(), table.schema(), table.table(), alter));
        });
        return next.isEmpty() ? "" : SETTINGS + sql + RESET;
    }

    /** A sequence lags only where the filter ignored its changes, or they were not logged. SETVAL never takes one back. */
    static String sequencesSql(Session upstream, List<ListedTable> listed, Filter filter) {
        StringBuilder sql = new StringBuilder();
        for (ListedTable table : listed) {
            if (table.kind() == TableKind.SEQUENCE && filter.includes(table.name())) {
                sql.append(upstream.<String>one(
                        "SELECT next_not_cached_value, cycle_count FROM " + SqlText.quote(table.name()),
                        row -> "DO SETVAL(%s, %s, 0, %s);\n"
                                .formatted(
                                        SqlText.quote(filter.route(table.name())),
                                        row.getString(1),
                                        row.getString(2))));
            }
        }
        return sql.isEmpty()
                ? ""
                : "-- Sequences. Each is moved only if it is behind the upstream's.\nSET NAMES utf8mb4;\n" + sql;
    }

    /** The counters of MERGE and FEDERATED tables are those of other tables. */
    private static Optional<BigInteger> read(Session upstream, TableName table) {
        return upstream.first(
                "SELECT auto_increment FROM information_schema.tables WHERE table_schema = ? AND table_name = ?"
                        + " AND engine NOT IN ('MRG_MYISAM', 'FEDERATED') AND auto_increment > 1",
                row -> new BigInteger(row.getString(1)),
                table.schema(),
                table.table());
    }
}
