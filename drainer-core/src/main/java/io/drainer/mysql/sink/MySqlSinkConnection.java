package io.drainer.mysql.sink;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointWriter;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.TableLayout;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.server.Connections;
import io.drainer.mysql.server.LinkWatchdog;
import io.drainer.mysql.server.Purpose;
import io.drainer.mysql.server.Queries;
import io.drainer.mysql.server.RawConnection;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlFailures;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.mysql.sink.rows.BulkSyntax;
import io.drainer.mysql.sink.rows.Script;
import io.drainer.mysql.sink.rows.ScriptBuilder;
import io.drainer.mysql.sink.schema.SchemaPlanner;
import io.drainer.spi.SchemaChange;
import io.drainer.spi.TableConnection;
import io.drainer.spi.TableLookup;
import io.drainer.spi.WriteMode;
import java.sql.SQLException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The applying connection, and beside it a second that reads definitions while the first is busy. */
final class MySqlSinkConnection implements TableConnection {
    private static final Pattern BEFORE_ROW_CONSTRUCTORS = Pattern.compile("5\\..*|8\\.0\\.(1[0-8]|[0-9])(\\D.*)?");

    private final String server;
    private final RawConnection applying;
    private final Session reading;
    private final Catalog catalog;
    private final ScriptBuilder scripts;
    private final SchemaPlanner schema;
    private final LinkWatchdog watchdog;
    private final MarkRow marks;
    private final @Nullable TidbSession tidb;
    private boolean inTransaction;

    MySqlSinkConnection(MySqlSinkSettings settings, String server, RawConnection applying, NodeLock lock)
            throws SQLException {
        this.server = server;
        this.applying = applying;
        record Facts(String connectionId, String version, int maxPacket) {}
        Facts facts = Queries.list(
                        applying.jdbc(),
                        "SELECT CONNECTION_ID(), VERSION(), @@max_allowed_packet",
                        row -> new Facts(row.getString(1), row.getString(2), row.getInt(3)))
                .get(0);
        boolean isTidb = Connections.isTidb(applying.jdbc());
        TidbSession.objection(facts.version(), server).ifPresent(fault -> {
            throw fault;
        });
        BulkSyntax dialect = new BulkSyntax(
                isTidb,
                !BEFORE_ROW_CONSTRUCTORS.matcher(facts.version()).matches(),
                facts.maxPacket(),
                settings.partialColumns());
        String session = sessionForRows(settings, dialect);
        applying.execute(session);
        lock.take(applying.jdbc(), server);

        reading = Session.open("downstream", settings.endpoint(), Purpose.STANDBY);
        try {
            catalog = new Catalog(reading);
            scripts = new ScriptBuilder(
                    catalog,
                    dialect,
                    settings.origin(),
                    Maps.transformValues(settings.sessionVariables(), MySqlSinkConnection::literal));
        } catch (SQLException | RuntimeException e) {
            reading.close();
            throw e;
        }
        schema = new SchemaPlanner(applying, server, catalog::fold, session);
        watchdog = new LinkWatchdog(settings.endpoint(), applying, facts.connectionId(), lock.name());
        marks = new MarkRow(lock.node(), server);
        tidb = isTidb ? new TidbSession(applying, server) : null;
    }

    private static String sessionForRows(MySqlSinkSettings settings, BulkSyntax dialect) {
        Map<String, String> variables = new LinkedHashMap<>();
        variables.put("lock_wait_timeout", "10");
        variables.put("innodb_lock_wait_timeout", "10");
        variables.put("wait_timeout", "2147483");
        variables.putAll(Maps.transformValues(settings.sessionVariables(), MySqlSinkConnection::literal));
        // What exactness depends on, whatever the server's defaults or the user's params say.
        variables.put("sql_mode", dialect.sqlMode());
        variables.put("time_zone", "'+00:00'");
        variables.put("foreign_key_checks", "0");
        variables.put("unique_checks", "1");
        variables.put("autocommit", "1");
        variables.put("sql_safe_updates", "0");
        variables.put("sql_auto_is_null", "0");
        if (dialect.tidb()) {
            TidbSession.configure(variables);
        } else {
            // Otherwise a NULL for a TIMESTAMP that takes none would be stored as the present time.
            variables.put("explicit_defaults_for_timestamp", "1");
        }
        return variables.entrySet().stream()
                .map(each -> each.getKey() + " = " + each.getValue())
                .collect(joining(", ", "SET SESSION ", ""));
    }

    /** Users write a text value with or without its quotes. */
    private static String literal(String value) {
        String bare = value.replaceFirst("(?s)^'(.*)'$", "$1");
        return bare.matches("-?[0-9]+(\\.[0-9]+)?")
                ? bare
                : new SqlText().appendQuoted(bare.getBytes(UTF_8)).toString();
    }

    @Override
    public boolean isTransactional(TableName table) {
        try {
            return scripts.isTransactional(table);
        } catch (SQLException e) {
            throw SqlFailures.translate(server, e);
        }
    }

    @Override
    public Write prepare(List<Entry.Rows> rows, WriteMode mode, boolean oneByOne) {
        return prepare(rows, mode, oneByOne, false);
    }

    @Override
    public Write prepareNextSlice(List<Entry.Rows> rows, WriteMode mode, boolean oneByOne) {
        return prepare(rows, mode, oneByOne, true);
    }

    private Write prepare(List<Entry.Rows> rows, WriteMode mode, boolean oneByOne, boolean continues) {
        Script script;
        try {
            script = scripts.build(rows, mode, oneByOne, continues);
        } catch (SQLException e) {
            throw SqlFailures.translate(server, e);
        }
        return new Write() {
            @Override
            public void run() {
                if (!inTransaction) {
                    execute("BEGIN");
                    inTransaction = true;
                }
                script.run(applying, server);
            }

            @Override
            public OptionalInt changesDone() {
                return script.changesDone();
            }
        };
    }

    @Override
    public CheckpointWriter join(CheckpointStore store) {
        return store.join(applying.jdbc());
    }

    @Override
    public boolean inTransaction() {
        return inTransaction;
    }

    @Override
    public void mark(@Nullable String replaced, String stamp, Checkpoint next) {
        if (replaced == null) {
            checkState(!inTransaction, "a first mark may need its table, which would commit the open transaction");
            marks.put(applying, stamp, next);
        } else {
            marks.replace(applying, replaced, stamp, next);
        }
    }

    @Override
    public void ping(@Nullable String stamp) {
        if (stamp == null) {
            execute("DO 0");
        } else {
            marks.requireStamp(applying, stamp);
        }
    }

    @Override
    public void commit() {
        execute("COMMIT AND NO CHAIN NO RELEASE");
        inTransaction = false;
    }

    private void execute(String sql) {
        try {
            applying.execute(sql);
        } catch (SQLException e) {
            throw SqlFailures.translate(server, e);
        }
    }

    @Override
    public SchemaChange plan(Entry.Sql statement, SchemaChange.Context context) {
        checkState(!inTransaction, "DDL would commit the open transaction");
        forgetDefinitions();
        return tidb == null ? schema.plan(statement, context) : tidb.plan(() -> schema.plan(statement, context));
    }

    @Override
    public TableLookup tables() {
        return new MySqlTableLookup(catalog);
    }

    @Override
    public Set<TableName> emptiedSince(Instant time, Set<TableName> among) {
        return tidb != null || among.isEmpty() ? Set.of() : new MemoryTables(reading).emptiedSince(time, among);
    }

    @Override
    public void beforeBinding(BiConsumer<TableLayout, TableDefinition> guard) {
        scripts.beforeBinding(guard);
    }

    @Override
    public void forgetDefinitions() {
        scripts.forgetDefinitions();
    }

    @Override
    public void close() {
        if (tidb != null) {
            tidb.close();
        }
        watchdog.close();
        applying.close();
        reading.abort();
    }
}
