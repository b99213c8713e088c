package io.drainer.it.replication;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.drainer.app.WiredNode;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.Queries;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.SqlScript;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Ordinary work, between servers whose globals are all set awkwardly, and whose {@code init_connect} does more of the same.
 * The node has an ordinary account on each, since an administrator's skips {@code init_connect}.
 */
class AwkwardGlobalsIT {
    private static final Map<String, String> AWKWARD = Splitter.on('\n')
            .omitEmptyStrings()
            .withKeyValueSeparator(Splitter.on(" = ").limit(2))
            .split("""
                    auto_increment_increment = 7
                    auto_increment_offset = 3
                    autocommit = 0
                    big_tables = 1
                    block_encryption_mode = 'aes-256-cbc'
                    collation_server = 'ascii_bin'
                    completion_type = 'RELEASE'
                    cte_max_recursion_depth = 0
                    default_storage_engine = 'MyISAM'
                    default_tmp_storage_engine = 'MEMORY'
                    default_week_format = 3
                    div_precision_increment = 0
                    explicit_defaults_for_timestamp = 0
                    foreign_key_checks = 0
                    group_concat_max_len = 4
                    information_schema_stats_expiry = 31536000
                    init_connect = 'SET NAMES latin1, sql_select_limit = 1, autocommit = 0, sql_safe_updates = 1'
                    innodb_table_locks = 0
                    lc_messages = 'de_DE'
                    lc_time_names = 'fi_FI'
                    max_error_count = 0
                    max_execution_time = 2000
                    max_heap_table_size = 16384
                    max_join_size = 1
                    max_sort_length = 4
                    old_alter_table = 1
                    show_create_table_verbosity = 1
                    show_gipk_in_create_table_and_information_schema = 0
                    sort_buffer_size = 32768
                    sql_auto_is_null = 1
                    sql_buffer_result = 1
                    sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH,HIGH_NOT_PRECEDENCE,TIME_TRUNCATE_FRACTIONAL'
                    sql_notes = 0
                    sql_quote_show_create = 0
                    sql_safe_updates = 1
                    sql_select_limit = 1
                    time_zone = '-03:30'
                    tmp_table_size = 1024
                    transaction_isolation = 'READ-UNCOMMITTED'
                    transaction_read_only = 1
                    unique_checks = 0
                    """);

    private static final List<SqlScript> WORK = Stream.of(
                    "alter_between_rows",
                    "automatic_values",
                    "column_charsets",
                    "create_select_and_like",
                    "ddl_fills_rows",
                    "enum_and_set",
                    "foreign_key_cascades",
                    "json_values",
                    "keyless_rows",
                    "odd_identifiers",
                    "string_escapes",
                    "timestamp_zones",
                    "views_and_routines")
            .map(SqlScript::namedCase)
            .toList();

    private static final String[] DATABASES =
            WORK.stream().flatMap(script -> script.databases().stream()).toArray(String[]::new);

    private final MySqlServer upstream = SharedServers.upstream();
    private final MySqlServer downstream = SharedServers.downstream();

    @BeforeEach
    void createAccounts() {
        upstream.execute(
                "CREATE USER ordinary",
                "GRANT REPLICATION SLAVE, REPLICATION CLIENT, SELECT, LOCK TABLES, SHOW VIEW, EVENT, SHOW_ROUTINE"
                        + " ON *.* TO ordinary");
        downstream.execute(
                "CREATE USER ordinary",
                "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, DROP, INDEX, REFERENCES, TRIGGER, CREATE VIEW,"
                        + " SHOW VIEW, CREATE ROUTINE, ALTER ROUTINE, EXECUTE, EVENT ON *.* TO ordinary",
                // Without it, an ordinary account may create no function on a server with a binlog.
                "SET GLOBAL log_bin_trust_function_creators = ON");
    }

    @AfterEach
    void removeAll() {
        for (MySqlServer server : List.of(upstream, downstream)) {
            server.execute("DROP USER ordinary", "SET GLOBAL log_bin_trust_function_creators = DEFAULT");
            for (String database : DATABASES) {
                server.execute("DROP DATABASE IF EXISTS " + database);
            }
        }
        downstream.execute("DROP DATABASE IF EXISTS tidb_binlog");
    }

    @ParameterizedTest
    @CsvSource({"stream, mysql", "copy, file"})
    void endsEqual(String way, String store, @TempDir Path folder) throws Exception {
        try (Drainer node = Drainer.of(folder, SharedServers.uniqueName("awkward"), upstream, downstream)
                .replicate(DATABASES)
                .set("source.user", "ordinary")
                .set("syncer.to.user", "ordinary")
                .set("syncer.to.checkpoint.type", store)) {
            if (way.equals("stream")) {
                node.startFromNow();
            }
            WORK.forEach(script -> script.run(upstream));

            try (AutoCloseable unusedUp = makeAwkward(upstream);
                    AutoCloseable unusedDown = makeAwkward(downstream)) {
                WiredNode.catchUp(node);
                node.run("verify").expectExit(0);
            }

            // An ordinary account becomes the definer of views and routines, which verify allows for.
            assertThat(Comparison.differences(upstream, downstream, DATABASES))
                    .allMatch(difference -> difference.contains("DEFINER=`ordinary`"));
        }
    }

    /** The connection that sets the globals back is opened first, since no later one could do much. */
    private static AutoCloseable makeAwkward(MySqlServer server) throws SQLException {
        Connection connection = server.connect();
        Statement statement = connection.createStatement();
        List<String> awkward = new ArrayList<>();
        List<String> usual = new ArrayList<>();
        for (Map.Entry<String, String> global : Queries.list(
                connection, "SHOW GLOBAL VARIABLES", row -> Map.entry(row.getString(1), row.getString(2)))) {
            String name = global.getKey();
            if (AWKWARD.containsKey(name)) {
                String value = global.getValue();
                awkward.add(name + " = " + AWKWARD.get(name));
                usual.add(name + " = " + (value.matches("\\d+") ? value : "'" + value + "'"));
            }
        }
        statement.execute(setGlobals(awkward));
        return () -> {
            try (connection) {
                statement.execute(setGlobals(usual));
            }
        };
    }

    private static String setGlobals(List<String> assignments) {
        return assignments.stream().collect(joining(", GLOBAL ", "SET GLOBAL ", ""));
    }
}
