package io.drainer.mysql.server;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import com.google.common.primitives.UnsignedLong;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.model.table.CaseRule;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What every connection starts from, on either side. A session inherits the server's globals and whatever its
 * {@code init_connect} sets, and many of those change a result without an error: {@code sql_select_limit} hides rows of
 * the catalog, and with {@code autocommit} off a definition is read from an old snapshot.
 *
 * <p>These are all the session variables of MySQL and MariaDB that can change a result or cut a statement short, and that any
 * account may set. The others tune speed or logging. A statement of DDL runs under further ones, which are logged beside
 * it or need a privilege.
 */
final class SessionVariables {
    /** The driver sets these before its own first query, whose answer they shape. Every server has them. */
    static final String AT_LOGIN = "autocommit=1,sql_mode='STRICT_TRANS_TABLES,NO_ENGINE_SUBSTITUTION',"
            + "time_zone='+00:00',sql_select_limit=18446744073709551615,sql_big_selects=1,wait_timeout=28800,"
            + "group_concat_max_len=4294967295";

    /** As SHOW VARIABLES prints them. */
    private static final ImmutableMap<String, String> EXACTLY = ImmutableMap.<String, String>builder()
            // Transactions.
            .put("transaction_isolation", "REPEATABLE-READ")
            .put("transaction_read_only", "OFF")
            .put("tx_isolation", "REPEATABLE-READ")
            .put("tx_read_only", "OFF")
            .put("completion_type", "NO_CHAIN")
            .put("innodb_table_locks", "ON")
            .put("max_execution_time", "0")
            // MariaDB has time limits of its own, and can refuse a write to a row that has changed since a snapshot.
            .put("max_statement_time", "0.000000")
            .put("idle_transaction_timeout", "0")
            .put("idle_readonly_transaction_timeout", "0")
            .put("idle_write_transaction_timeout", "0")
            .put("innodb_snapshot_isolation", "OFF")
            // TiDB can be set to read the past, and to keep a silent transaction for longer than wait_timeout.
            .put("tidb_enable_external_ts_read", "OFF")
            .put("tidb_low_resolution_tso", "OFF")
            .put("tidb_read_staleness", "0")
            .put("tidb_idle_transaction_timeout", "0")
            // The rows that a statement finds, and the checks on those that it writes.
            .put("sql_safe_updates", "OFF")
            .put("sql_auto_is_null", "OFF")
            .put("sql_buffer_result", "OFF")
            .put("big_tables", "OFF")
            .put("foreign_key_checks", "ON")
            .put("unique_checks", "ON")
            .put("check_constraint_checks", "ON")
            .put("sql_if_exists", "OFF")
            .put("query_cache_type", "OFF")
            // The values that the server computes.
            .put("auto_increment_increment", "1")
            .put("auto_increment_offset", "1")
            .put("default_week_format", "0")
            .put("div_precision_increment", "4")
            .put("lc_time_names", "en_US")
            .put("block_encryption_mode", "aes-128-ecb")
            // What a definition comes to.
            .put("default_storage_engine", "InnoDB")
            .put("default_tmp_storage_engine", "InnoDB")
            .put("old_alter_table", "OFF")
            .put("alter_algorithm", "DEFAULT")
            .put("character_set_collations", "")
            .put("old_mode", "UTF8_IS_UTF8MB3")
            .put("keep_files_on_create", "OFF")
            .put("restrict_fk_on_non_standard_key", "OFF")
            // How the server prints definitions and errors. Row events hold a generated invisible primary key, whether
            // or not the server shows it.
            .put("show_gipk_in_create_table_and_information_schema", "ON")
            .put("show_create_table_verbosity", "OFF")
            .put("sql_quote_show_create", "ON")
            .put("terminology_use_previous", "NONE")
            .put("lc_messages", "en_US")
            .put("sql_notes", "ON")
            .buildOrThrow();

    /** Limits, of which a more generous one is kept. All but the last are MySQL's defaults. */
    private static final ImmutableMap<String, Long> AT_LEAST = ImmutableMap.<String, Long>builder()
            .put("net_read_timeout", 30L)
            .put("net_write_timeout", 60L)
            .put("sort_buffer_size", 262_144L)
            .put("max_sort_length", 1024L)
            .put("cte_max_recursion_depth", 1000L)
            .put("max_recursive_iterations", 1000L)
            .put("max_points_in_geometry", 65_536L)
            // A MEMORY table keeps the limit of the session that made it, and has to hold what the upstream's does.
            .put("max_heap_table_size", 1L << 36)
            .buildOrThrow();

    private static final String QUERY = Sets.union(EXACTLY.keySet(), AT_LEAST.keySet()).stream()
            .collect(joining(
                    "','",
                    "SHOW SESSION VARIABLES WHERE Variable_name IN ('version','lower_case_table_names','hostname','port','server_uuid','",
                    "')"));

    /** What the server says of itself in the same answer as of its variables. */
    record ServerFacts(Flavour flavour, CaseRule caseRule, ServerIdentity identity) {}

    private SessionVariables() {}

    /**
     * Asking first leaves out the variables that this server lacks, whatever its flavour.
     */
    @CanIgnoreReturnValue
    static ServerFacts set(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            Map<String, String> inherited = new LinkedHashMap<>();
            try (ResultSet row = statement.executeQuery(QUERY)) {
                while (row.next()) {
                    inherited.put(row.getString(1), row.getString(2));
                }
            }
            ServerFacts facts = new ServerFacts(
                    Flavour.of(take(inherited, "version")),
                    CaseRule.of(!"0".equals(take(inherited, "lower_case_table_names"))),
                    new ServerIdentity(
                            take(inherited, "hostname"), take(inherited, "port"), take(inherited, "server_uuid")));
            if (inherited.containsKey("alter_algorithm")) {
                // To MariaDB this is another name for that variable, with other values.
                inherited.remove("old_alter_table");
            }
            String assignments = inherited.entrySet().stream()
                    .map(variable -> correction(variable.getKey(), variable.getValue()))
                    .filter(Objects::nonNull)
                    .collect(joining(", "));
            if (!assignments.isEmpty()) {
                statement.execute("SET SESSION " + assignments);
            }
            return facts;
        }
    }

    private static String take(Map<String, String> variables, String name) {
        return Strings.nullToEmpty(variables.remove(name));
    }

    private static @Nullable String correction(String name, String inherited) {
        String wanted = EXACTLY.get(name);
        if (wanted != null) {
            String literal = wanted.matches("[0-9.]+") ? wanted : "'" + wanted + "'";
            return wanted.equalsIgnoreCase(inherited) ? null : name + " = " + literal;
        }
        UnsignedLong least = UnsignedLong.valueOf(requireNonNull(AT_LEAST.get(name)));
        return UnsignedLong.valueOf(inherited).compareTo(least) >= 0 ? null : name + " = " + least;
    }
}
