package io.drainer.mysql.checks.facts;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Hosting;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.mysql.server.catalog.Grants;
import io.drainer.mysql.server.catalog.Permission;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What the checks learn of one server, each fact read once, and the session in which to ask it more. For one thread. */
public final class CheckedServer implements AutoCloseable {
    /** The privilege with which TiDB lets a replicator write to a read-only cluster. ALL and SUPER do not include it. */
    public static final String TIDB_WRITER = "RESTRICTED_REPLICA_WRITER_ADMIN";

    private static final Set<String> VARIABLES = ImmutableSet.<String>builder()
            .addAll(Hosting.VARIABLES)
            .addAll(Splitter.on(CharMatcher.whitespace()).omitEmptyStrings().split("""
            automatic_sp_privileges binlog_expire_logs_auto_purge binlog_expire_logs_seconds binlog_format
            binlog_row_image binlog_row_metadata binlog_row_value_options datadir disabled_storage_engines event_scheduler
            expire_logs_days gtid_mode hostname innodb_default_row_format innodb_file_per_table innodb_page_size
            innodb_read_only log_bin log_bin_trust_function_creators log_replica_updates log_slave_updates
            max_allowed_packet partial_revokes port read_only server_uuid super_read_only table_encryption_privilege_check
            enforce_storage_engine explicit_defaults_for_timestamp innodb_force_primary_key innodb_read_only_compressed
            max_binlog_total_size secure_timestamp server_id server_uid wsrep_on
            tidb_config tidb_restricted_read_only tidb_super_read_only tidb_txn_entry_size_limit
            """))
            .build();

    private final String role;
    private final Session session;
    private final Catalog catalog;
    private final Map<String, String> variables;
    private final Supplier<Grants> grants;
    private final Supplier<List<String>> databases;
    private final Supplier<List<ForeignKey>> foreignKeys;
    private final Supplier<Boolean> logsCascades;

    /** Over a session that is open already. */
    public CheckedServer(String role, Session session) {
        this(role, session, new Catalog(session).globals(VARIABLES));
    }

    CheckedServer(String role, Session session, Map<String, String> variables) {
        this.role = role;
        this.session = session;
        catalog = new Catalog(session);
        this.variables = variables;
        grants = Suppliers.memoize(() -> Grants.read(session, !isOn("partial_revokes")));
        databases = Suppliers.memoize(catalog::databases);
        foreignKeys = Suppliers.memoize(catalog::foreignKeys);
        logsCascades = Suppliers.memoize(catalog::logsCascades);
    }

    /** The role is what messages call the server, such as "upstream". */
    public static CheckedServer connect(String role, Endpoint endpoint) {
        Session session = Session.open(role, endpoint);
        try {
            return new CheckedServer(role, session);
        } catch (RuntimeException e) {
            session.abort();
            throw e;
        }
    }

    public Session session() {
        return session;
    }

    public Catalog catalog() {
        return catalog;
    }

    /** Such as "on the upstream", for the note of a fix. */
    public String where() {
        return "on the " + role;
    }

    /** Such as "the upstream 10.0.0.5:3306". */
    public String name() {
        return session.name();
    }

    public boolean has(Trait trait) {
        return session.has(trait);
    }

    public Hosting hosting() {
        return Hosting.of(variables);
    }

    /**
     * The same under any address. A server that was cloned from another's files has its UUID, but not its place. MariaDB has
     * no UUID, and two containers may well have one place.
     */
    public String identity() {
        Stream<String> own = has(Trait.DOMAIN_GTIDS) ? Stream.of("server_id", "server_uid") : Stream.of("server_uuid");
        return Stream.concat(own, Stream.of("hostname", "port", "datadir"))
                .map(this::variable)
                .collect(joining(" "));
    }

    /** One of the global variables that are named above; empty if the server has none of that name. */
    public String variable(String name) {
        checkArgument(VARIABLES.contains(name), "%s was not read", name);
        return variables.getOrDefault(name, "");
    }

    public boolean isOn(String name) {
        return variable(name).equals("ON");
    }

    /** Whether it takes no writes from this account. */
    public boolean isReadOnly() {
        if (hasTidbReadOnly()) {
            return (isOn("tidb_super_read_only") || isOn("tidb_restricted_read_only")) && !grants().names(TIDB_WRITER);
        }
        return isOn("super_read_only") || (isOn("read_only") && !grants().may(Permission.WRITE_READ_ONLY));
    }

    /** Whether it has TiDB's switches for that. It then has MySQL's too, without any effect. */
    public boolean hasTidbReadOnly() {
        return variables.containsKey("tidb_super_read_only");
    }

    /** Those that have the option READ ONLY. */
    public Set<String> readOnlyDatabases() {
        String query =
                "SELECT schema_name FROM information_schema.schemata_extensions WHERE options LIKE '%READ ONLY=1%'";
        return Set.copyOf(listOrNone(query, row -> row.getString(1)));
    }

    /** The rows of a query, or none if the server refuses it. */
    public <T> List<T> listOrNone(String sql, Session.RowReader<T> reader, Object... parameters) {
        return session.tryList(sql, reader, parameters).orElse(List.of());
    }

    /**
     * As {@link Session#listIn}, for information_schema. MariaDB takes a list of names that differ only in letter case for
     * the first of them, unless it has another name too.
     */
    public <T> List<T> listInDatabases(String sql, Set<String> databases, Session.RowReader<T> reader) {
        return session.listIn(sql, databases.size() > 1 ? Sets.union(databases, Set.of("")) : databases, reader);
    }

    /** The folded names in information_schema.tables, by a condition as for {@link #listInDatabases}. */
    public Set<TableName> tablesWhere(String condition, Stream<String> values) {
        return Set.copyOf(listInDatabases(
                "SELECT table_schema, table_name FROM information_schema.tables WHERE " + condition,
                values.collect(toImmutableSet()),
                row -> fold(new TableName(row.getString(1), row.getString(2)))));
    }

    /** What SHOW CREATE TABLE prints. Empty if the table is gone, or hidden from the account. */
    public Optional<String> printTable(TableName table) {
        return listOrNone("SHOW CREATE TABLE " + SqlText.quote(table), row -> row.getString(2)).stream()
                .findAny();
    }

    /** One spelling for all names that this server takes for the same table. */
    public TableName fold(TableName name) {
        return session.fold(name);
    }

    public String fold(String database) {
        return session.caseRule().fold(database);
    }

    public Grants grants() {
        return grants.get();
    }

    /** Those of these tables that exist, and of which the account may read all columns. */
    public Map<TableName, TableDefinition> definitions(List<TableName> names) {
        Map<TableName, TableDefinition> printed = catalog.tables(names);
        Map<TableName, TableDefinition> readable = new HashMap<>();
        for (TableName name : names) {
            TableDefinition definition = printed.get(fold(name));
            // With rights on some columns, a server shows only those.
            if (definition != null && grants().has("SELECT", name)) {
                readable.put(name, catalog.withExactMembers(definition));
            }
        }
        return readable;
    }

    /** Those that the account can see. */
    public List<String> databases() {
        return databases.get();
    }

    /** With folded names. */
    public List<ForeignKey> foreignKeys() {
        return foreignKeys.get();
    }

    /** Whether such a key, on this server, changes rows that the binlog then lacks. */
    public boolean cascadesUnlogged(ForeignKey key) {
        return key.acts() && !logsCascades.get();
    }

    @Override
    public void close() {
        session.close();
    }
}
