package io.drainer.mysql.checks.facts;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.DrainerException;
import io.drainer.model.table.ForeignKey;
import io.drainer.mysql.server.Connections;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Queries;
import io.drainer.mysql.server.RawConnection;
import io.drainer.mysql.server.ServerVersion;
import io.drainer.mysql.server.SqlFailures;
import io.drainer.mysql.server.catalog.Catalog;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One side's SQL server, through the one connection that a round of checks opens to it. For one thread. */
public final class CheckedServer implements AutoCloseable {
    private static final String VARIABLES = """
            SHOW GLOBAL VARIABLES WHERE Variable_name IN ('automatic_sp_privileges', 'basedir', 'binlog_expire_logs_auto_purge',
                'binlog_expire_logs_seconds', 'binlog_format', 'binlog_row_image', 'binlog_row_metadata',
                'binlog_row_value_options', 'datadir', 'expire_logs_days', 'gtid_mode', 'hostname',
                'innodb_native_foreign_keys', 'log_bin', 'log_replica_updates', 'log_slave_updates',
                'disabled_storage_engines', 'event_scheduler', 'innodb_default_row_format', 'innodb_file_per_table',
                'innodb_page_size', 'innodb_read_only', 'log_bin_trust_function_creators', 'table_encryption_privilege_check',
                'max_allowed_packet', 'partial_revokes', 'port', 'read_only', 'server_uuid', 'super_read_only', 'version')
            """;

    private final String side;
    private final Endpoint endpoint;
    private final Connection connection;
    private final Catalog catalog;
    private final Map<String, String> variables;
    private final Supplier<Grants> grants = Suppliers.memoize(() -> Grants.read(this));
    private final Supplier<List<ForeignKey>> foreignKeys = Suppliers.memoize(() -> read(Catalog::foreignKeys));

    private final Supplier<List<String>> databases = Suppliers.memoize(
            () -> list("SELECT schema_name FROM information_schema.schemata ORDER BY 1", row -> row.getString(1)));
    private final Supplier<AccountLimits> limits = Suppliers.memoize(() -> AccountLimits.read(this));

    /** A question to the catalog. */
    public interface Lookup<T> {
        T in(Catalog catalog) throws SQLException;
    }

    private CheckedServer(String side, Endpoint endpoint, Connection connection) throws SQLException {
        this.side = side;
        this.endpoint = endpoint;
        this.connection = connection;
        this.catalog = new Catalog(connection);
        this.variables = ImmutableMap.copyOf(Queries.list(
                connection, VARIABLES, row -> Map.entry(row.getString(1), Strings.nullToEmpty(row.getString(2)))));
    }

    /** Connects to the side that messages call so, such as "upstream". */
    public static CheckedServer connect(String side, Endpoint endpoint) {
        Connection connection = null;
        try {
            connection = Connections.open(endpoint);
            return new CheckedServer(side, endpoint, connection);
        } catch (SQLException e) {
            if (connection != null) {
                RawConnection.abort(connection);
            }
            throw SqlFailures.translate("the " + side + " " + endpoint.address(), e);
        }
    }

    /** Such as "the upstream 10.0.0.5:3306". */
    public String name() {
        return "the " + side + " " + endpoint.address();
    }

    public String side() {
        return side;
    }

    /** The same under any address. A server that was cloned from another's files has its UUID, but not its place. */
    public String identity() {
        return Stream.of("server_uuid", "hostname", "port", "datadir")
                .map(this::variable)
                .collect(joining(" "));
    }

    public Endpoint endpoint() {
        return endpoint;
    }

    /** One of the global variables that are named above; empty if the server has none of that name. */
    public String variable(String name) {
        checkArgument(VARIABLES.contains("'" + name + "'"), "%s was not read", name);
        return variables.getOrDefault(name, "");
    }

    public boolean isOn(String name) {
        return variable(name).equals("ON");
    }

    /** Whether a switch is on for the node's DDL, which turns it off where the account may. */
    public boolean staysOn(String name) {
        return tryList("SELECT @@SESSION." + name, row -> row.getBoolean(1)).equals(Optional.of(List.of(true)))
                && attempt("SET SESSION " + name + " = OFF").isPresent();
    }

    /** Whether it takes no writes from this account. */
    public boolean isReadOnly() {
        return isOn("super_read_only")
                || (isOn("read_only") && !grants().hasGlobal("SUPER") && !grants().hasGlobal("CONNECTION_ADMIN"));
    }

    public ServerVersion version() {
        return new ServerVersion(variable("version"));
    }

    public boolean ignoresCase() {
        return catalog.ignoresCase();
    }

    /** See {@link Catalog#fold}. */
    public TableName fold(TableName name) {
        return catalog.fold(name);
    }

    public String fold(String database) {
        return fold(new TableName(database, "")).schema();
    }

    public Grants grants() {
        return grants.get();
    }

    public AccountLimits limits() {
        return limits.get();
    }

    /** Those that the account can see. */
    public List<String> databases() {
        return databases.get();
    }

    /** With folded names. */
    public List<ForeignKey> foreignKeys() {
        return foreignKeys.get();
    }

    /** Those that make InnoDB change rows which the binlog then lacks. Since 9.6, MySQL logs them unless told not to. */
    public boolean cascadesUnlogged(ForeignKey key) {
        return key.acts() && !logsCascades();
    }

    public boolean logsCascades() {
        return variable("innodb_native_foreign_keys").equals("OFF");
    }

    public <T> T read(Lookup<T> lookup) {
        try {
            return lookup.in(catalog);
        } catch (SQLException e) {
            throw SqlFailures.translate(name(), e);
        }
    }

    public <T> List<T> list(String sql, Queries.RowReader<T> reader, Object... parameters) {
        try {
            return Queries.list(connection, sql, reader, parameters);
        } catch (SQLException e) {
            throw SqlFailures.translate(name(), e);
        }
    }

    /** The rows of a query that ends in a column name, for which that column is one of the values. */
    public <T> List<T> listIn(String sql, Collection<String> values, Queries.RowReader<T> reader) {
        return values.isEmpty()
                ? List.of()
                : list(sql + " IN (" + "?, ".repeat(values.size() - 1) + "?)", reader, values.toArray());
    }

    /** Empty if the server is up and refuses the query, as for a missing table or privilege. */
    public <T> Optional<List<T>> tryList(String sql, Queries.RowReader<T> reader, Object... parameters) {
        try {
            return Optional.of(list(sql, reader, parameters));
        } catch (DrainerException refused) {
            return Optional.empty();
        }
    }

    /** Runs a statement that changes no data, and returns the error that the server answers it with, if any. */
    @CanIgnoreReturnValue
    public Optional<SQLException> attempt(String sql, Object... parameters) {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int index = 0; index < parameters.length; index++) {
                statement.setObject(index + 1, parameters[index]);
            }
            statement.execute();
            return Optional.empty();
        } catch (SQLException e) {
            if (SqlFailures.isOutage(e)) {
                throw SqlFailures.translate(name(), e);
            }
            return Optional.of(e);
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            RawConnection.abort(connection);
        }
    }
}
