package io.drainer.mysql.server.catalog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.checkpoint.TableName;
import io.drainer.model.error.DrainerException;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Single questions about one table or view, which may not exist. They cost less than its whole definition. */
public record TableFacts(Session session, TableName table) {
    /** Counters that move with the rows, and may be recomputed at a restart. */
    private static final Pattern COUNTERS =
            Pattern.compile(" AUTO_INCREMENT=\\d+| /\\*T!\\[auto_rand_base] AUTO_RANDOM_BASE=\\d+ \\*/");

    /** A table's engine and collation, and the default collation of its database. */
    public record Storage(String engine, String collation, String databaseCollation) {}

    /** The bytes of SHOW CREATE TABLE. Not all of them need be UTF-8. */
    public byte[] showCreate() {
        return session.one("SHOW CREATE TABLE " + SqlText.quote(table), row -> row.getBytes(2));
    }

    public boolean exists() {
        return fingerprint().isPresent();
    }

    /**
     * A text that changes with the table's definition, and only with that; one character for each byte of SHOW CREATE
     * TABLE. For a view it says just that there is one: its text depends on the session and on other objects.
     */
    public Optional<String> fingerprint() {
        if (isView()) {
            return Optional.of("view");
        }
        try {
            return ServerError.unless(ServerError.MISSING_TABLE, this::showCreate)
                    .map(printed ->
                            COUNTERS.matcher(new String(printed, ISO_8859_1)).replaceAll(""));
        } catch (DrainerException e) {
            if (ServerError.of(e) == ServerError.BROKEN_MERGE_TABLE) {
                return Optional.of("a MERGE table that lacks a member");
            }
            throw e;
        }
    }

    /** Empty if there is no such base table, or the account may not see it. */
    public Optional<Storage> storage() {
        return session.first(
                """
                SELECT engine, table_collation, default_collation_name
                FROM information_schema.tables JOIN information_schema.schemata ON schema_name = table_schema AND HEX(schema_name) = HEX(table_schema)
                WHERE %s AND %s AND engine IS NOT NULL""".formatted(DefinitionQueries.byTable(session), DefinitionQueries.isTable(session)),
                row -> new Storage(row.getString(1), row.getString(2), row.getString(3)),
                table.schema(),
                table.table());
    }

    public boolean isView() {
        return isListed("tables", "table_type = 'VIEW'");
    }

    boolean isSequence() {
        return session.has(Trait.MARIADB_GRAMMAR) && isListed("tables", "table_type = 'SEQUENCE'");
    }

    public boolean isInnoDb() {
        return isListed("tables", "engine = 'InnoDB'");
    }

    /** InnoDB keeps rows by the primary key, or by a unique one without NULLs, which the catalog shows as primary too. */
    public boolean isStoredInKeyOrder() {
        return isInnoDb() && isListed("columns", "column_key = 'PRI'");
    }

    public List<String> primaryKey() {
        return select("column_name", "statistics", "index_name = 'PRIMARY' ORDER BY seq_in_index");
    }

    /** Whether it is a plain index on just the columns of one of the table's foreign keys. */
    public boolean servesForeignKey(String index) {
        String definition = new String(fingerprint().orElse("").getBytes(ISO_8859_1), UTF_8);
        Matcher key = Pattern.compile("(?i)\n  KEY " + Pattern.quote(SqlText.quote(index)) + " (\\(.*\\))")
                .matcher(definition);
        return key.find() && definition.contains(" FOREIGN KEY " + key.group(1) + " ");
    }

    /**
     * The clauses that an ALTER TABLE needs in order to keep the literal defaults of FLOAT columns. By itself it would round
     * them to the six digits that the server prints.
     */
    public List<String> floatDefaultClauses() {
        // TiDB keeps a default as the text that it was given.
        if (!session.has(Trait.MYSQL_CATALOG)) {
            return List.of();
        }
        // MariaDB marks no expression, and gives the word NULL where there is no default.
        String literal =
                "data_type = 'float' AND column_default REGEXP '^[-+.0-9e]+$' AND INSTR(extra, 'GENERATED') = 0";
        return select("column_name", "columns", literal).stream()
                .map(column -> "ALTER %s SET DEFAULT '%s'"
                        .formatted(SqlText.quote(column), ExactDefaults.ofFloat(session, table, column)))
                .toList();
    }

    /** In lower case. */
    public List<String> timestampColumns() {
        return select("LOWER(column_name)", "columns", "data_type = 'timestamp'");
    }

    /** The names in its database that are its own but for letter case. */
    public List<String> namesInAnyCase() {
        return session.texts(
                "SELECT table_name FROM information_schema.tables WHERE table_schema = ? AND LOWER(table_name) = LOWER(?)",
                table.schema(),
                table.table());
    }

    /** Whether a row is left after these clauses, such as {@code LIMIT 1, 1}. */
    public boolean hasRow(String clauses) {
        return session.exists("SELECT 1 FROM " + SqlText.quote(table) + " " + clauses);
    }

    private boolean isListed(String view, String condition) {
        return !select("1", view, condition).isEmpty();
    }

    private List<String> select(String field, String view, String condition) {
        String query = "SELECT %s FROM information_schema.%s WHERE %s AND %s";
        return session.texts(
                query.formatted(field, view, DefinitionQueries.byTable(session), condition),
                table.schema(),
                table.table());
    }
}
