package io.drainer.mysql.server.catalog;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.drainer.checkpoint.TableName;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.ColumnForm;
import io.drainer.model.table.Engine;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.TableKind;
import io.drainer.model.table.UniqueKey;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Builds tables and their expressions from the rows of information_schema. */
final class DefinitionQueries {
    /** The driver holds a whole result in memory, at ten times the size of the definitions that it becomes. */
    private static final int TABLES_PER_QUERY = 500;

    private final Session session;
    private final String bySchema;
    private final String byTable;
    /** The name of an index's column, or NULL for an expression. */
    private final String keyColumn;

    /** Whether queries can use an index. */
    private final String isVisible;

    DefinitionQueries(Session session) {
        this.session = session;
        boolean lower = session.has(Trait.CASE_SENSITIVE_CATALOG);
        this.bySchema = lower ? "LOWER(table_schema) = LOWER(?)" : "table_schema = ?";
        this.byTable = byTable(session);
        // For an expression, TiDB gives the text NULL, which can also be a column's name.
        this.keyColumn = session.has(Trait.MYSQL_CATALOG) ? "column_name" : "IF(expression IS NULL, column_name, NULL)";
        this.isVisible = session.has(Trait.INVISIBLE_INDEXES)
                ? "is_visible = 'YES'"
                : session.has(Trait.MARIADB_GRAMMAR) ? "ignored = 'NO'" : "TRUE";
    }

    /** The condition for one table, with a parameter for its database and one for its name. */
    static String byTable(Session session) {
        return session.has(Trait.CASE_SENSITIVE_CATALOG)
                ? "LOWER(table_schema) = LOWER(?) AND LOWER(table_name) = LOWER(?)"
                : "table_schema = ? AND table_name = ?";
    }

    /** The condition for a row of {@code tables} that has columns and rows of its own. TiDB's sequences have neither. */
    static String isTable(Session session) {
        return session.has(Trait.MARIADB_GRAMMAR)
                ? "table_type IN ('BASE TABLE', 'SEQUENCE', 'SYSTEM VERSIONED')"
                : "table_type = 'BASE TABLE'";
    }

    Optional<TableDefinition> table(TableName name) {
        TableName folded = session.fold(name);
        return Optional.ofNullable(
                read(byTable, folded.schema(), folded.table()).get(folded));
    }

    /** Tables of a database that have at most so many columns in all. */
    List<TableName> namesIn(String schema, long maxColumns) {
        // MySQL 5.7 and MariaDB would count two tables as one if their names differ only in letter case.
        var counts = select(
                "COUNT(*)",
                "columns",
                bySchema + " GROUP BY table_schema, table_name, HEX(table_name)",
                row -> row.getInt(3),
                schema);
        List<TableName> names = new ArrayList<>();
        int columns = 0;
        for (Map.Entry<TableName, Integer> table : counts.entries()) {
            columns += table.getValue();
            if (columns <= maxColumns) {
                names.add(table.getKey());
            }
        }
        return names;
    }

    Map<TableName, TableDefinition> tables(Collection<TableName> names) {
        Map<TableName, TableDefinition> tables = new HashMap<>();
        for (List<TableName> part : Iterables.partition(names, TABLES_PER_QUERY)) {
            tables.putAll(readAll(part));
        }
        return tables;
    }

    private Map<TableName, TableDefinition> readAll(List<TableName> names) {
        Set<String> schemas = new TreeSet<>();
        Set<String> tables = new TreeSet<>();
        for (TableName name : names) {
            Collections.addAll(schemas, name.schema(), session.fold(name).schema());
            Collections.addAll(tables, name.table(), session.fold(name).table());
        }
        keepApart(session, schemas);
        keepApart(session, tables);
        // Naming the catalog lets MySQL look the tables of one database up by index, where it would scan them all.
        String condition = session.has(Trait.CASE_SENSITIVE_CATALOG)
                ? "LOWER(table_schema) IN %s AND LOWER(table_name) IN %s"
                : "table_catalog = 'def' AND table_schema IN %s AND table_name IN %s";
        return read(
                condition.formatted(SqlText.placeholders(schemas.size()), SqlText.placeholders(tables.size())),
                Iterables.toArray(Iterables.concat(schemas, tables), Object.class));
    }

    /**
     * Readies names for an IN. If they differ only in letter case or accents, MariaDB takes them for one, and looks up just
     * the first. A further name, which nothing has, prevents that.
     */
    static void keepApart(Session session, Collection<String> names) {
        if (names.size() > 1 && session.has(Trait.MARIADB_GRAMMAR)) {
            names.add("");
        }
    }

    private Map<TableName, TableDefinition> read(String condition, Object... parameters) {
        var listed = select(
                "table_type, engine",
                "tables",
                condition + " AND " + isTable(session),
                row -> new Listing(TableKind.named(row.getString(3)), Strings.nullToEmpty(row.getString(4))),
                parameters);
        if (listed.isEmpty()) {
            return Map.of();
        }
        String inOrder = condition + " ORDER BY ordinal_position";
        var columns = select(
                ColumnReader.fields(session.flavour()),
                "columns",
                inOrder,
                row -> ColumnReader.read(row, session.flavour()),
                parameters);
        var keyParts = keyParts(condition, parameters);
        Map<TableName, TableDefinition> tables = new HashMap<>();
        listed.forEach((name, listing) ->
                tables.put(name, assemble(name, listing, withJson(name, columns.get(name)), keyParts.get(name))));
        return tables;
    }

    private ListMultimap<TableName, KeyPart> keyParts(String condition, Object... parameters) {
        return select(
                "index_name, non_unique, " + keyColumn + ", sub_part, index_type, " + isVisible,
                "statistics",
                condition + " ORDER BY index_name, seq_in_index",
                row -> new KeyPart(
                        row.getString(3),
                        row.getInt(4) == 0,
                        row.getString(5),
                        row.getObject(6) != null,
                        "HASH".equals(row.getString(7)),
                        row.getBoolean(8)),
                parameters);
    }

    /**
     * Tells MariaDB's JSON from other text. The printed table says it to every account that can read the table, while
     * {@code check_constraints} is empty for one that has its rights table by table.
     */
    private List<ColumnDefinition> withJson(TableName table, List<ColumnDefinition> columns) {
        if (session.has(Trait.JSON_TYPE) || columns.stream().noneMatch(DefinitionQueries::isLongText)) {
            return columns;
        }
        Set<String> json = ServerError.unless(ServerError.MISSING_TABLE, new TableFacts(session, table)::showCreate)
                .map(printed -> new PrintedTable(printed).jsonColumns())
                .orElse(Set.of());
        return columns.stream()
                .map(column -> isLongText(column) && json.contains(column.name())
                        ? column.withForm(ColumnForm.JSON_TEXT)
                        : column)
                .toList();
    }

    private static boolean isLongText(ColumnDefinition column) {
        return column.declaration().startsWith("longtext");
    }

    private <T> ListMultimap<TableName, T> select(
            String fields, String view, String condition, Session.RowReader<T> reader, Object... parameters) {
        return ImmutableListMultimap.copyOf(session.list(
                "SELECT table_schema, table_name, " + fields + " FROM information_schema." + view + " WHERE "
                        + condition,
                row -> Map.entry(session.fold(new TableName(row.getString(1), row.getString(2))), reader.read(row)),
                parameters));
    }

    private record Listing(TableKind kind, String engine) {}

    /** The column is null for an expression. */
    private record KeyPart(
            String index, boolean unique, @Nullable String column, boolean prefixed, boolean hash, boolean visible) {}

    private TableDefinition assemble(
            TableName name, Listing listing, List<ColumnDefinition> columns, List<KeyPart> parts) {
        Map<String, Integer> places = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (int place = 0; place < columns.size(); place++) {
            places.put(columns.get(place).name(), place);
        }
        Map<String, List<KeyPart>> indexes = parts.stream()
                .filter(KeyPart::unique)
                .collect(Collectors.groupingBy(KeyPart::index, TreeMap::new, Collectors.toList()));
        // A MEMORY table's own indexes are hashes too.
        boolean hidesHashes = session.has(Trait.MARIADB_GRAMMAR) && Engine.named(listing.engine()) != Engine.MEMORY;
        List<UniqueKey> keys = new ArrayList<>();
        indexes.forEach((index, own) -> {
            List<Integer> known = own.stream()
                    .map(KeyPart::column)
                    .filter(Objects::nonNull)
                    .map(places::get)
                    .filter(Objects::nonNull)
                    .toList();
            keys.add(
                    index.equals("PRIMARY") ? 0 : keys.size(),
                    new UniqueKey(
                            index,
                            known,
                            own.stream().anyMatch(KeyPart::prefixed),
                            known.size() < own.size(),
                            hidesHashes && own.get(0).hash(),
                            own.get(0).visible()));
        });
        long hidden = parts.stream().filter(part -> part.column() == null).count()
                + keys.stream().filter(UniqueKey::hashed).count();
        return new TableDefinition(name, listing.engine(), columns, keys, (int) hidden, listing.kind());
    }

    Expressions expressions(TableDefinition table) {
        Object[] name = {table.name().schema(), table.name().table()};
        Map<String, String> generated = table.columns().stream().noneMatch(ColumnDefinition::generated)
                ? Map.of()
                : ImmutableMap.copyOf(select(
                                "column_name, generation_expression",
                                "columns",
                                byTable + " AND generation_expression <> ''",
                                row -> Map.entry(row.getString(3), row.getString(4)),
                                name)
                        .values());
        boolean virtual = table.columns().stream().anyMatch(ColumnDefinition::virtual);
        return new Expressions(
                table,
                generated,
                virtual || hasFunctionalIndex(table) ? indexes(table, name) : List.of(),
                virtual && exists("partitions", "partition_name IS NOT NULL", name),
                !table.transactional() && exists("table_constraints", "constraint_type = 'CHECK'", name));
    }

    private static boolean hasFunctionalIndex(TableDefinition table) {
        return table.hiddenColumns()
                > table.uniqueKeys().stream().filter(UniqueKey::hashed).count();
    }

    private List<Expressions.Index> indexes(TableDefinition table, Object[] name) {
        record Key(String name, boolean unique, boolean visible) {}
        ListMultimap<Key, Expressions.Part> parts = ImmutableListMultimap.copyOf(select(
                        "index_name, non_unique, " + isVisible + ", " + keyColumn
                                + (hasFunctionalIndex(table) ? ", expression" : ""),
                        "statistics",
                        byTable + " ORDER BY index_name, seq_in_index",
                        row -> Map.entry(
                                new Key(row.getString(3), row.getInt(4) == 0, row.getBoolean(5)),
                                row.getString(6) == null
                                        ? Expressions.Part.ofExpression(row.getString(7))
                                        : Expressions.Part.ofColumn(row.getString(6))),
                        name)
                .values());
        return parts.keySet().stream()
                .map(key -> new Expressions.Index(key.name(), key.unique(), key.visible(), parts.get(key)))
                .toList();
    }

    /** MySQL 8.4.2 scans the table for a value that is longer than an index's prefix, so no index on a prefix counts. */
    List<SortedIndex> sortedIndexes(TableName table) {
        Object[] name = {table.schema(), table.table()};
        List<KeyPart> parts = keyParts(byTable + " AND index_type = 'BTREE' AND " + isVisible, name)
                .get(table);
        List<SortedIndex> indexes = Multimaps.index(parts, KeyPart::index).asMap().entrySet().stream()
                .filter(index -> index.getValue().stream().noneMatch(part -> part.column() == null || part.prefixed()))
                .map(index -> new SortedIndex(
                        index.getKey(),
                        index.getValue().stream().allMatch(KeyPart::unique),
                        index.getValue().stream().map(KeyPart::column).toList()))
                .toList();
        // In a partitioned table, MariaDB does not look at the primary key in the entries of another index.
        boolean extended = indexes.stream().anyMatch(SortedIndex::isPrimary)
                && !(session.has(Trait.MARIADB_GRAMMAR) && exists("partitions", "partition_name IS NOT NULL", name));
        return indexes.stream().filter(index -> extended || index.unique()).toList();
    }

    private boolean exists(String view, String condition, Object[] name) {
        return !select("1", view, byTable + " AND " + condition + " LIMIT 1", row -> true, name)
                .isEmpty();
    }
}
