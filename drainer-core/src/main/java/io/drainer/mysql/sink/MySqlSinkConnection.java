package io.drainer.mysql.sink;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Joiner;
import com.google.common.collect.Maps;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointWriter;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.TableLayout;
import io.drainer.model.error.OutageException;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.server.Purpose;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.mysql.sink.rows.RowDialect;
import io.drainer.mysql.sink.rows.Script;
import io.drainer.mysql.sink.rows.ScriptBuilder;
import io.drainer.mysql.sink.rows.Targets;
import io.drainer.mysql.sink.schema.SchemaPlanner;
import io.drainer.spi.Lanes;
import io.drainer.spi.PiecewiseWrite;
import io.drainer.spi.SchemaChange;
import io.drainer.spi.TableConnection;
import io.drainer.spi.TableLookup;
import io.drainer.spi.WriteMode;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The applying connection, and beside it a second that reads definitions while the first is busy. */
final class MySqlSinkConnection implements TableConnection {
    private final Session applying;
    private final Session reading;
    private final Catalog catalog;
    private final Targets targets;
    private final ScriptBuilder scripts;
    private final SchemaPlanner schema;
    private final MySqlLane lane;
    private final NodeLock lock;
    private final String rowSettings;
    private final @Nullable TidbSession tidb;
    private final @Nullable DdlJobs jobs;

    MySqlSinkConnection(MySqlSinkSettings settings, Session applying, NodeLock lock) {
        this.applying = applying;
        this.lock = lock;
        boolean hasDdlJobs = applying.has(Trait.DDL_JOBS);
        // Not even ignore-checks lets us write to a server that is too old, since some statements would do nothing
        // there.
        applying.flavour().asDownstream().ifPresent(objection -> {
            throw objection.about(applying.name());
        });
        RowDialect dialect = new RowDialect(
                applying.flavour(),
                Integer.parseInt(applying.text("SELECT @@max_allowed_packet")),
                settings.partialColumns());
        Map<String, String> params = Maps.transformValues(settings.sessionVariables(), MySqlSinkConnection::literal);
        rowSettings = settingsForRows(params, dialect);
        applying.execute(rowSettings);
        tidb = take(lock);
        reading = Session.open("downstream", settings.endpoint(), Purpose.STANDBY);
        catalog = new Catalog(reading);
        try {
            requireOneServer(applying, reading);
            targets = new Targets(catalog, dialect, settings.origin(), params);
        } catch (RuntimeException e) {
            reading.close();
            throw e;
        }
        scripts = new ScriptBuilder(targets, lock.isForCopy());
        schema = new SchemaPlanner(applying, applying.caseRule(), rowSettings, settings.collations());
        lane = new MySqlLane(applying, new MarkRow(applying, lock.node()));
        jobs = hasDdlJobs ? new DdlJobs(applying) : null;
    }

    /** Definitions that were read from another server than the one written to could be out of date, and rows would be lost. */
    static void requireOneServer(Session first, Session next) {
        if (!first.has(Trait.CLUSTER) && !first.server().equals(next.server())) {
            throw new OutageException(
                    "%s has led one connection to %s and the next to %s"
                            .formatted(first.name(), first.server(), next.server()),
                    null);
        }
    }

    private @Nullable TidbSession take(NodeLock lock) {
        if (!applying.has(Trait.NAMES_LOCK_HOLDERS)) {
            applying.watch(null);
            return new TidbSession(applying, lock, TidbSession.RENEWAL);
        }
        lock.take(applying);
        applying.watch(lock.name());
        return null;
    }

    private static String settingsForRows(Map<String, String> params, RowDialect dialect) {
        Map<String, String> variables = new LinkedHashMap<>();
        variables.put("lock_wait_timeout", "10");
        variables.put("innodb_lock_wait_timeout", "10");
        variables.put("wait_timeout", "2147483");
        variables.putAll(params);
        // What exactness depends on, whatever the server's defaults or the user's params say.
        variables.put("sql_mode", dialect.sqlMode());
        variables.put("time_zone", "'+00:00'");
        variables.put("foreign_key_checks", "0");
        variables.put("unique_checks", "1");
        variables.put("autocommit", "1");
        variables.put("sql_safe_updates", "0");
        variables.put("sql_auto_is_null", "0");
        if (dialect.flavour().has(Trait.DDL_JOBS)) {
            TidbSession.configure(variables);
        } else if (!dialect.flavour().has(Trait.NULL_TIMESTAMP_IS_NOW)) {
            // Otherwise a NULL for a TIMESTAMP that takes none would be stored as the present time.
            variables.put("explicit_defaults_for_timestamp", "1");
        }
        return "SET SESSION " + Joiner.on(", ").withKeyValueSeparator(" = ").join(variables);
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
        return targets.isTransactional(table);
    }

    @Override
    public Write prepare(List<Entry.Rows> rows, WriteMode mode, boolean oneByOne) {
        return writeOf(scripts.build(rows, mode, oneByOne, false));
    }

    @Override
    public Write prepareNextSlice(List<Entry.Rows> rows, WriteMode mode, boolean oneByOne) {
        return writeOf(scripts.build(rows, mode, oneByOne, true));
    }

    @Override
    public Write prepareInPieces(
            List<Entry.Rows> rows, WriteMode mode, boolean continues, PiecewiseWrite.Driver driver) {
        return writeOf(scripts.buildInPieces(rows, mode, continues, MySqlLane.senderFor(driver)));
    }

    private Write writeOf(Script script) {
        return new Write() {
            @Override
            public void run() {
                script.run(lane.begin());
            }

            @Override
            public OptionalInt changesDone() {
                return script.changesDone();
            }
        };
    }

    @Override
    public Optional<Lanes> lanes() {
        return MySqlLanes.of(lane, lock, rowSettings, scripts);
    }

    @Override
    public CheckpointWriter join(CheckpointStore store) {
        return lane.join(store);
    }

    @Override
    public boolean inTransaction() {
        return lane.inTransaction();
    }

    @Override
    public void mark(@Nullable String replaced, String stamp, Checkpoint next) {
        lane.mark(replaced, stamp, next);
    }

    @Override
    public void ping(@Nullable String stamp) {
        lane.ping(stamp);
    }

    @Override
    public void commit() {
        lane.commit();
    }

    @Override
    public SchemaChange plan(Entry.Sql statement, SchemaChange.Context context) {
        checkState(!inTransaction(), "DDL would commit the open transaction");
        forgetDefinitions();
        return jobs == null ? schema.plan(statement, context) : jobs.plan(() -> schema.plan(statement, context));
    }

    @Override
    public TableLookup tables() {
        return new MySqlTableLookup(catalog);
    }

    @Override
    public Set<TableName> emptiedSince(Instant time, Set<TableName> among) {
        if (!reading.has(Trait.STORAGE_ENGINES) || among.isEmpty()) {
            return Set.of();
        }
        long uptime = reading.one("SHOW GLOBAL STATUS LIKE 'Uptime'", row -> row.getLong(2));
        // The uptime is in whole seconds, so this errs towards a later start.
        if (!Instant.now().minusSeconds(uptime - 1).isAfter(time)) {
            return Set.of();
        }
        return reading
                .names("SELECT table_schema, table_name FROM information_schema.tables WHERE engine = 'MEMORY'")
                .stream()
                .map(reading::fold)
                .filter(table -> among.contains(table) && !catalog.hasRows(table))
                .collect(toImmutableSet());
    }

    @Override
    public void beforeBinding(BiConsumer<TableLayout, TableDefinition> guard) {
        targets.guardWith(guard);
    }

    @Override
    public void forgetDefinitions() {
        targets.forget();
    }

    @Override
    public void close() {
        if (tidb != null) {
            tidb.close();
        }
        applying.abort();
        reading.abort();
    }
}
