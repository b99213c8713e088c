package io.drainer.check.definition;

import io.drainer.check.facts.Inventory;
import io.drainer.check.facts.Server;
import io.drainer.checkpoint.TableName;
import io.drainer.filter.Filter;
import io.drainer.sql.SqlText;
import java.util.ArrayList;
import java.util.List;

/** What keeps a view or a stored function from being created downstream. */
record ProgramRules(Server upstream, Server downstream, Inventory inventory, Filter filter) {
    private static final String TRUST = "SET PERSIST log_bin_trust_function_creators = ON";

    /** A server with a binlog fears that a function would give its replicas another result. */
    List<Obstacle> againstFunction(TableName function) {
        if (!downstream.isOn("log_bin") || downstream.isOn("log_bin_trust_function_creators")) {
            return List.of();
        }
        String distrust = ", and the downstream writes a binlog with log_bin_trust_function_creators off";
        if (!downstream.grants().hasGlobal("SUPER")) {
            return List.of(Obstacle.mendedBySql(
                    "takes SUPER to create, since the downstream writes a binlog with log_bin_trust_function_creators off",
                    TRUST));
        }
        return upstream.list(
                """
                SELECT 1 FROM information_schema.routines WHERE routine_schema = ? AND routine_name = ? AND routine_type = 'FUNCTION'
                AND is_deterministic = 'NO' AND sql_data_access IN ('CONTAINS SQL', 'MODIFIES SQL DATA')""",
                row -> Obstacle.mendedBySql("is not DETERMINISTIC" + distrust, TRUST),
                function.schema(),
                function.table());
    }

    /** A view can be created only over tables and functions that are there, and that the account may use. */
    List<Obstacle> againstView(TableName view) {
        String leaveOut = "leave such a view out with [[syncer.ignore-table]], or add what it needs to the filter";
        List<Obstacle> obstacles = new ArrayList<>();
        for (TableName table :
                usedBy(view, "view_table_usage", "table_schema, table_name", "view_schema", "view_name")) {
            boolean replicated = filter.includes(table) && isUpstream(table);
            if (!replicated && !isReadable(table) && !isReadable(filter.route(table))) {
                obstacles.add(Obstacle.of(
                        "reads %s, which is neither replicated nor readable downstream".formatted(table), leaveOut));
            }
        }
        for (TableName function :
                usedBy(view, "view_routine_usage", "specific_schema, specific_name", "table_schema", "table_name")) {
            if (!filter.takesDatabaseWhole(function.schema()) && !isDownstream(function)) {
                obstacles.add(Obstacle.of(
                        "calls %s, which is neither replicated nor to be seen downstream".formatted(function),
                        leaveOut));
            }
        }
        return obstacles;
    }

    private List<TableName> usedBy(TableName view, String usage, String fields, String schemaField, String nameField) {
        return upstream.tryList(
                        "SELECT %s FROM information_schema.%s WHERE %s = ? AND %s = ?"
                                .formatted(fields, usage, schemaField, nameField),
                        row -> new TableName(row.getString(1), row.getString(2)),
                        view.schema(),
                        view.table())
                .orElse(List.of());
    }

    private boolean isUpstream(TableName table) {
        return inventory.upstreamTables().stream().map(upstream::fold).anyMatch(upstream.fold(table)::equals);
    }

    private boolean isReadable(TableName table) {
        return downstream
                .attempt("SELECT 1 FROM %s LIMIT 0".formatted(SqlText.quote(table)))
                .isEmpty();
    }

    private boolean isDownstream(TableName function) {
        return !downstream
                .list(
                        "SELECT 1 FROM information_schema.routines WHERE routine_schema = ? AND routine_name = ?",
                        row -> true,
                        filter.routeDatabase(function.schema()),
                        function.table())
                .isEmpty();
    }
}
