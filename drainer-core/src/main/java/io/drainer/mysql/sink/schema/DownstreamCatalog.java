package io.drainer.mysql.sink.schema;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.statement.Ddl.ObjectType;
import io.drainer.mysql.server.Queries;
import io.drainer.mysql.server.RawConnection;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.ExactDefaults;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Asks the downstream what it holds. Every query expects the settings that rows are applied under. */
final class DownstreamCatalog {
    static final int UNKNOWN_DATABASE = 1049;
    private static final int UNKNOWN_TABLE = 1146;
    private static final int MERGE_MEMBER_MISSING = 1168;

    /** Counters that move with the rows, and may be recomputed at a restart. */
    private static final Pattern COUNTERS =
            Pattern.compile(" AUTO_INCREMENT=\\d+| /\\*T!\\[auto_rand_base] AUTO_RANDOM_BASE=\\d+ \\*/");

    record Collation(String characterSet, String name) {
        String clause() {
            return "CHARACTER SET " + characterSet + " COLLATE " + name;
        }
    }

    record Item(ObjectType type, TableName name) {}

    private final RawConnection connection;
    private final Map<String, Optional<Collation>> collations = new HashMap<>();

    DownstreamCatalog(RawConnection connection) {
        this.connection = connection;
    }

    /** A database's default, as an SQL clause; empty if it does not exist. This changes the default database. */
    Optional<String> databaseDefault(String database) throws SQLException {
        try {
            connection.execute("USE " + SqlText.quote(database));
        } catch (SQLException e) {
            if (e.getErrorCode() == UNKNOWN_DATABASE) {
                return Optional.empty();
            }
            throw e;
        }
        return collation(SqlText.of("SELECT @@character_set_database, @@collation_database"))
                .map(Collation::clause);
    }

    Optional<Collation> collationById(String id) throws SQLException {
        Optional<Collation> known = collations.get(id);
        if (known == null) {
            known = collationWhere("ID", id);
            collations.put(id, known);
        }
        return known;
    }

    Optional<Collation> collationByName(String name) throws SQLException {
        Optional<Collation> exact = collationWhere("COLLATION_NAME", name);
        return exact.isPresent() ? exact : collationWhere("COLLATION_NAME", name.replaceFirst("^utf8_", "utf8mb3_"));
    }

    Optional<Collation> primaryCollation(String characterSet) throws SQLException {
        String query = "SELECT CHARACTER_SET_NAME, DEFAULT_COLLATE_NAME FROM information_schema.CHARACTER_SETS"
                + " WHERE CHARACTER_SET_NAME IN (?, ?)";
        return collation(bind(query, characterSet, characterSet.equals("utf8") ? "utf8mb3" : characterSet));
    }

    /**
     * A table's definition. For a view it is just that there is one: its text depends on the session and on other
     * objects, and replacing a view twice does no harm.
     */
    Optional<String> definition(TableName table) throws SQLException {
        if (isView(table)) {
            return Optional.of("view");
        }
        try {
            return connection
                    .list(
                            SqlText.of("SHOW CREATE TABLE " + SqlText.quote(table)),
                            row -> new String(row.getBytes(2), ISO_8859_1))
                    .stream()
                    .findFirst()
                    .map(definition -> COUNTERS.matcher(definition).replaceAll(""));
        } catch (SQLException e) {
            if (e.getErrorCode() == MERGE_MEMBER_MISSING) {
                return Optional.of("a MERGE table that lacks a member");
            }
            if (isMissing(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    boolean isView(TableName name) throws SQLException {
        return !about(name, "SELECT 1 FROM information_schema.TABLES WHERE %s AND TABLE_TYPE = 'VIEW'")
                .isEmpty();
    }

    /** The statement that creates a view as it is, in the character set that it was written in. This changes the default database. */
    Entry.Sql printView(TableName name) throws SQLException {
        record Printed(Value.Bytes text, String client, String collation) {}
        connection.execute("USE " + SqlText.quote(name.schema()) + "; SET character_set_results = binary");
        Printed printed;
        try {
            printed = connection
                    .list(
                            SqlText.of("SHOW CREATE VIEW " + SqlText.quote(name)),
                            row -> new Printed(new Value.Bytes(row.getBytes(2)), row.getString(3), row.getString(4)))
                    .get(0);
        } finally {
            connection.execute("SET character_set_results = utf8mb4");
        }
        String client = texts(bind(
                        "SELECT ID FROM information_schema.COLLATIONS WHERE CHARACTER_SET_NAME = ?", printed.client))
                .get(0);
        return new Entry.Sql(
                printed.text,
                name.schema(),
                Map.of("character_set_client", client, "collation_connection", "'" + printed.collation + "'"));
    }

    List<TableName> tablesReadBy(TableName view) throws SQLException {
        return usedBy(
                view,
                "TABLE_SCHEMA, TABLE_NAME FROM information_schema.VIEW_TABLE_USAGE WHERE VIEW_SCHEMA = ? AND VIEW_NAME = ?");
    }

    List<TableName> functionsCalledBy(TableName view) throws SQLException {
        return usedBy(
                view,
                "SPECIFIC_SCHEMA, SPECIFIC_NAME FROM information_schema.VIEW_ROUTINE_USAGE WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?");
    }

    private List<TableName> usedBy(TableName view, String selection) throws SQLException {
        return connection.list(
                bind("SELECT " + selection, view.schema(), view.table()),
                row -> new TableName(row.getString(1), row.getString(2)));
    }

    /** Whether the view or function exists, with this SQL SECURITY. */
    boolean hasSecurity(Item item, String security) throws SQLException {
        String objects = item.type() == ObjectType.VIEW
                ? "VIEWS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?"
                : "ROUTINES WHERE ROUTINE_SCHEMA = ? AND ROUTINE_NAME = ? AND ROUTINE_TYPE = 'FUNCTION'";
        String query = "SELECT 1 FROM information_schema." + objects + " AND SECURITY_TYPE = ?";
        return first(bind(query, item.name().schema(), item.name().table(), security))
                .isPresent();
    }

    static boolean isMissing(SQLException failure) {
        return failure.getErrorCode() == UNKNOWN_TABLE || failure.getErrorCode() == UNKNOWN_DATABASE;
    }

    boolean hasRows(TableName table) throws SQLException {
        return hasRow(table, "LIMIT 1");
    }

    boolean hasRow(TableName table, String clauses) throws SQLException {
        return first(SqlText.of("SELECT 1 FROM " + SqlText.quote(table) + " " + clauses))
                .isPresent();
    }

    boolean isInnoDb(TableName table) throws SQLException {
        return !about(table, "SELECT ENGINE FROM information_schema.TABLES WHERE %s AND ENGINE = 'InnoDB'")
                .isEmpty();
    }

    /** InnoDB keeps rows by the primary key, or by a unique one without NULLs, which the catalog shows as primary too. */
    boolean isStoredInKeyOrder(TableName table) throws SQLException {
        return isInnoDb(table)
                && !about(table, "SELECT 1 FROM information_schema.COLUMNS WHERE %s AND COLUMN_KEY = 'PRI'")
                        .isEmpty();
    }

    List<String> primaryKey(TableName table) throws SQLException {
        return about(
                table,
                "SELECT COLUMN_NAME FROM information_schema.STATISTICS WHERE %s AND INDEX_NAME = 'PRIMARY' ORDER BY SEQ_IN_INDEX");
    }

    /** Whether it is a plain index on just the columns of one of the table's foreign keys. */
    boolean servesForeignKey(TableName table, String index) throws SQLException {
        String definition = new String(definition(table).orElse("").getBytes(ISO_8859_1), UTF_8);
        Matcher key = Pattern.compile("(?i)\n  KEY " + Pattern.quote(SqlText.quote(index)) + " (\\(.*\\))")
                .matcher(definition);
        return key.find() && definition.contains(" FOREIGN KEY " + key.group(1) + " ");
    }

    List<String> databasesInAnyCase(String name) throws SQLException {
        return texts(
                bind("SELECT SCHEMA_NAME FROM information_schema.SCHEMATA WHERE LOWER(SCHEMA_NAME) = LOWER(?)", name));
    }

    List<String> tablesInAnyCase(TableName name) throws SQLException {
        return texts(bind(
                "SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND LOWER(TABLE_NAME) = LOWER(?)",
                name.schema(),
                name.table()));
    }

    /** The literal defaults of FLOAT columns, with all their digits. */
    Map<String, String> floatDefaults(TableName table) throws SQLException {
        Map<String, String> defaults = new HashMap<>();
        for (String column : about(
                table,
                "SELECT COLUMN_NAME FROM information_schema.COLUMNS WHERE %s AND DATA_TYPE = 'float'"
                        + " AND COLUMN_DEFAULT IS NOT NULL AND INSTR(EXTRA, 'GENERATED') = 0")) {
            defaults.put(
                    column,
                    first(SqlText.of(ExactDefaults.floatQuery(table, column))).orElseThrow());
        }
        return defaults;
    }

    /** In lower case. */
    List<String> timestampColumns(TableName table) throws SQLException {
        return about(
                table,
                "SELECT LOWER(COLUMN_NAME) FROM information_schema.COLUMNS WHERE %s AND DATA_TYPE = 'timestamp'");
    }

    /** Whether the downstream's time zone tables hold the name. */
    boolean knowsZone(String name) throws SQLException {
        return first(bind("SELECT 1 FROM DUAL WHERE CONVERT_TZ('2000-01-01', '+00:00', ?) IS NOT NULL", name))
                .isPresent();
    }

    /** The account that a routine or event runs as; empty if there is no such object. */
    Optional<String> definer(ObjectType type, TableName name) throws SQLException {
        String query = switch (type) {
            case EVENT -> "SELECT DEFINER FROM information_schema.EVENTS WHERE EVENT_SCHEMA = ? AND EVENT_NAME = ?";
            case LIBRARY ->
                "SELECT CREATOR FROM information_schema.LIBRARIES WHERE LIBRARY_SCHEMA = ? AND LIBRARY_NAME = ?";
            default ->
                "SELECT DEFINER FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA = ? AND ROUTINE_NAME = ?"
                        + " AND ROUTINE_TYPE = '" + type + "'";
        };
        return first(bind(query, name.schema(), name.table()));
    }

    /** The tables, views and sequences of a database; none if it does not exist. */
    List<Item> tables(String database) throws SQLException {
        try {
            return connection.list(
                    SqlText.of("SHOW FULL TABLES FROM " + SqlText.quote(database)),
                    row -> new Item(
                            row.getString(2).equals("BASE TABLE")
                                    ? ObjectType.TABLE
                                    : ObjectType.valueOf(row.getString(2)),
                            new TableName(database, row.getString(1))));
        } catch (SQLException e) {
            if (e.getErrorCode() == UNKNOWN_DATABASE) {
                return List.of();
            }
            throw e;
        }
    }

    /** The routines and events of a database. */
    List<Item> programs(String database) throws SQLException {
        Queries.RowReader<Item> reader =
                row -> new Item(ObjectType.valueOf(row.getString(1)), new TableName(database, row.getString(2)));
        String routines = "SELECT ROUTINE_TYPE, ROUTINE_NAME FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA = ?";
        String events = "SELECT 'EVENT', EVENT_NAME FROM information_schema.EVENTS WHERE EVENT_SCHEMA = ?";
        return ImmutableList.<Item>builder()
                .addAll(connection.list(bind(routines, database), reader))
                .addAll(connection.list(bind(events, database), reader))
                .build();
    }

    /** Puts a string in place of each question mark. */
    static SqlText bind(String template, String... values) {
        List<String> parts = Splitter.on('?').splitToList(template);
        SqlText text = SqlText.of(parts.get(0));
        for (int index = 0; index < values.length; index++) {
            text.appendQuoted(values[index].getBytes(UTF_8)).append(parts.get(index + 1));
        }
        return text;
    }

    private Optional<Collation> collationWhere(String column, String value) throws SQLException {
        return collation(bind(
                "SELECT CHARACTER_SET_NAME, COLLATION_NAME FROM information_schema.COLLATIONS WHERE " + column + " = ?",
                value));
    }

    private Optional<Collation> collation(SqlText query) throws SQLException {
        return connection.list(query, row -> new Collation(row.getString(1), row.getString(2))).stream()
                .findFirst();
    }

    /** Runs a query in which {@code %s} stands for the condition that picks the table. */
    private List<String> about(TableName table, String query) throws SQLException {
        return texts(bind(query.formatted("TABLE_SCHEMA = ? AND TABLE_NAME = ?"), table.schema(), table.table()));
    }

    private Optional<String> first(SqlText query) throws SQLException {
        return texts(query).stream().findFirst();
    }

    private List<String> texts(SqlText query) throws SQLException {
        return connection.list(query, row -> row.getString(1));
    }
}
