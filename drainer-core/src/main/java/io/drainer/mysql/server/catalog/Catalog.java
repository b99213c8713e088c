package io.drainer.mysql.server.catalog;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.ListedTable;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.TableKind;
import io.drainer.model.table.Unreplicable;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * What a server holds and how it is set up, asked through a session that the caller owns. It remembers nothing but the
 * collations, and costs nothing to make.
 */
public class Catalog {
    private final Session session;
    private final DefinitionQueries definitions;
    private final ListedCollations collations;

    public Catalog(Session session) {
        this.session = session;
        this.definitions = new DefinitionQueries(session);
        this.collations = new ListedCollations(session);
    }

    /** See {@link Session#fold}. */
    public TableName fold(TableName name) {
        return session.fold(name);
    }

    /** The databases that the account can see, in the order of their names. */
    public List<String> databases() {
        return session.texts("SELECT schema_name FROM information_schema.schemata ORDER BY 1");
    }

    /** The databases whose names are this one but for letter case. */
    public List<String> databasesInAnyCase(String name) {
        return session.texts(
                "SELECT schema_name FROM information_schema.schemata WHERE LOWER(schema_name) = LOWER(?)", name);
    }

    /** The tables and views outside the system schemas. Asking for an engine or for rows can take long. */
    public List<TableName> tableNames() {
        return list("", row -> new TableName(row.getString(1), row.getString(2)));
    }

    /** The same with their engines. The estimates of rows can take longer still. */
    public List<ListedTable> listTables(boolean withRows) {
        if (!withRows || session.has(Trait.DATA_DICTIONARY) || !session.has(Trait.MYSQL_CATALOG)) {
            return readTables(withRows);
        }
        // For an estimate, MySQL 5.7 and MariaDB open the table. If they cannot, they do not name its engine either.
        Map<TableName, Long> rows = new HashMap<>();
        readTables(true).forEach(table -> rows.put(table.name(), table.rows()));
        return readTables(false).stream()
                .map(table -> new ListedTable(
                        table.name(), table.kind(), table.engine(), rows.getOrDefault(table.name(), 0L)))
                .toList();
    }

    private List<ListedTable> readTables(boolean withRows) {
        return list(
                ", table_type, engine, " + (withRows ? "table_rows" : "0"),
                row -> new ListedTable(
                        new TableName(row.getString(1), row.getString(2)),
                        TableKind.named(row.getString(3)),
                        Strings.nullToEmpty(row.getString(4)),
                        row.getLong(5)));
    }

    private <T> List<T> list(String moreFields, Session.RowReader<T> reader) {
        Set<String> system = session.flavour().systemSchemas();
        String schema = session.has(Trait.CASE_SENSITIVE_CATALOG) ? "LOWER(table_schema)" : "table_schema";
        String query = "SELECT table_schema, table_name%s FROM information_schema.tables WHERE %s NOT IN %s"
                .formatted(moreFields, schema, SqlText.placeholders(system.size()));
        return session.list(query, reader, system.toArray());
    }

    /** The tables that no node can replicate, in the order of their names. MariaDB has to open every table to tell. */
    public Map<TableName, Unreplicable> unreplicable() {
        Map<TableName, Unreplicable> found = new TreeMap<>();
        if (session.has(Trait.MARIADB_GRAMMAR)) {
            // A view shows the format of the column that it reads.
            Set<TableName> oldTimes = Set.copyOf(session.names(
                    "SELECT table_schema, table_name FROM information_schema.columns WHERE column_type LIKE ?",
                    "%" + ColumnReader.OLD_TIME_MARK));
            for (ListedTable table : listTables(false)) {
                if (table.kind() == TableKind.SYSTEM_VERSIONED) {
                    found.put(table.name(), Unreplicable.SYSTEM_VERSIONED);
                } else if (!table.isView() && oldTimes.contains(table.name())) {
                    found.put(table.name(), Unreplicable.OLD_TIME_FORMAT);
                }
            }
        }
        return found;
    }

    /** A table or sequence, with members {@linkplain #withExactMembers as the server prints them}. */
    public Optional<TableDefinition> table(TableName name) {
        return definitions.table(name);
    }

    /** Base tables of a database that have at most so many columns in all, by their folded names. */
    public Map<TableName, TableDefinition> tables(String schema, long maxColumns) {
        return definitions.tables(definitions.namesIn(schema, maxColumns));
    }

    /** Those of these base tables that exist, and perhaps others, by their folded names. */
    public Map<TableName, TableDefinition> tables(Collection<TableName> names) {
        return definitions.tables(names);
    }

    /** The table with the true members of its ENUM and SET columns, as far as the server {@linkplain ExactMembers reveals} them. */
    public TableDefinition withExactMembers(TableDefinition table) {
        return session.has(Trait.HIDDEN_MEMBERS) ? ExactMembers.in(session, table) : table;
    }

    /** Asks nothing about an InnoDB table without generated columns and functional indexes. */
    public Expressions expressions(TableDefinition table) {
        return definitions.expressions(table);
    }

    /**
     * The indexes in which a query can go straight to one row's entry: by their columns, and where they are not unique, by
     * those of the primary key after them.
     */
    public List<SortedIndex> sortedIndexes(TableName table) {
        return definitions.sortedIndexes(session.fold(table));
    }

    /** The foreign keys that the account can see and the server enforces, with folded table names. */
    public List<ForeignKey> foreignKeys() {
        return declaredKeys().enforced();
    }

    public DeclaredKeys declaredKeys() {
        return new ForeignKeyQueries(session).read();
    }

    public PrintedTable printed(TableName table) {
        return new PrintedTable(showCreateTable(table));
    }

    public TableFacts facts(TableName table) {
        return new TableFacts(session, table);
    }

    /** A sequence always has a row, which counts only once it has given out a number. */
    public boolean hasRows(TableName table) {
        TableFacts facts = facts(table);
        return facts.hasRow(
                facts.isSequence() ? "WHERE next_not_cached_value <> start_value OR cycle_count > 0" : "LIMIT 1");
    }

    /** See {@link TableFacts#showCreate}. */
    public byte[] showCreateTable(TableName table) {
        return facts(table).showCreate();
    }

    /**
     * SHOW CREATE VIEW, in the character set of the client that made the view, and with that client's settings as a binlog
     * would hold them. It fails with {@link ServerError#NOT_SUPPORTED} for a view with a JSON_TABLE that the server cannot
     * open whole; {@link #storedView} is left then.
     */
    public Entry.Sql showCreateView(TableName view) {
        return showCreate(
                "VIEW " + SqlText.quote(view),
                row -> new Entry.Sql(
                        new Value.Bytes(row.getBytes(2)),
                        view.schema(),
                        clientSettings(row.getString(3), row.getString(4))));
    }

    /** The row of SHOW CREATE for an object, in the bytes that the server has stored, whatever their character set. */
    public <T> T showCreate(String object, Session.RowReader<T> reader) {
        session.execute("SET @results = @@character_set_results, character_set_results = binary");
        try {
            return session.one("SHOW CREATE " + object, reader);
        } finally {
            if (!session.isClosed()) {
                session.execute("SET character_set_results = @results");
            }
        }
    }

    /** The view's query in information_schema, which lacks introducers and every character beyond utf8mb3. */
    public Optional<String> storedView(TableName view) {
        return session.findText(
                "SELECT view_definition FROM information_schema.views WHERE table_schema = ? AND table_name = ?",
                view.schema(),
                view.table());
    }

    /** What SHOW CREATE prints of the client that made an object, as a binlog would hold it. */
    public Map<String, String> clientSettings(String characterSet, String collation) {
        return collations.clientSettings(characterSet, collation);
    }

    /** All that the server has, by their full names. */
    public List<Collation> collations() {
        return collations.collations();
    }

    public Optional<Collation> collation(int id) {
        return collations.collation(id);
    }

    /** By its full name, with either spelling of utf8mb3. */
    public Optional<Collation> collation(String name) {
        return collations.collation(name);
    }

    public Optional<Collation> primaryCollation(String characterSet) {
        return collations.primaryCollation(characterSet);
    }

    /** The character set of each collation, by the collation's id, for the character sets that the server has. */
    public Map<Integer, String> charsets() {
        return collations.charsets();
    }

    /** Those of these global variables that the server has, as SHOW VARIABLES prints them. */
    public Map<String, String> globals(Collection<String> names) {
        return ImmutableMap.copyOf(session.listIn(
                "SHOW GLOBAL VARIABLES WHERE Variable_name",
                names,
                row -> Map.entry(row.getString(1), Strings.nullToEmpty(row.getString(2)))));
    }

    /** As SHOW VARIABLES prints it, so ON and not 1; the empty string if the server has no such variable. */
    public String global(String name) {
        return globals(List.of(name)).getOrDefault(name, "");
    }

    /** Since 9.6, MySQL logs the rows that a cascade changes, unless it is told not to. */
    public boolean logsCascades() {
        return global("innodb_native_foreign_keys").equals("OFF");
    }

    /** How many connections the account may have at once: its own limit, or else the server's for every account. */
    public int connectionLimit() {
        int limit = session.has(Trait.CONNECTION_LIMITS)
                ? Integer.parseInt(session.text("SELECT @@SESSION.max_user_connections"))
                : 0;
        return limit == 0 ? Integer.MAX_VALUE : limit;
    }
}
