package io.drainer.mysql.sink.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.Maps;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Note;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.SqlMode;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.ddl.TableOptions;
import io.drainer.mysql.server.RawConnection;
import io.drainer.mysql.server.SqlFailures;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.sink.schema.DownstreamCatalog.Collation;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a statement under the settings that were logged beside it, and then puts the connection back as it was. */
final class LoggedSession {
    private static final Logger LOG = LoggerFactory.getLogger(LoggedSession.class);

    private static final Pattern VARIABLE = Pattern.compile("[a-z0-9_]+");
    private static final Pattern NUMBER = Pattern.compile("\\d+");
    private static final String UTF8MB4_COLLATION = "default_collation_for_utf8mb4";
    private static final String GENERATES_KEYS = "sql_generate_invisible_primary_key";
    private static final String NO_SUBSTITUTION = "NO_ENGINE_SUBSTITUTION";
    private static final int LEAST_USUAL_PACKET = 1 << 20;

    /** Variables that need a privilege, and that refuse statements with these errors while they are on. */
    private static final ImmutableSetMultimap<String, Integer> STRICTNESS =
            ImmutableSetMultimap.<String, Integer>builder()
                    .putAll("innodb_strict_mode", 1031, 1118, 1478)
                    .putAll("sql_require_primary_key", 3750)
                    .putAll(GENERATES_KEYS, 1235, 4108, 4109, 4110, 4111)
                    .build();

    private final RawConnection connection;
    private final DownstreamCatalog catalog;
    private final String restoreSession;

    LoggedSession(RawConnection connection, DownstreamCatalog catalog, String restoreSession) {
        this.connection = connection;
        this.catalog = catalog;
        this.restoreSession = restoreSession;
    }

    void run(Entry.Sql sql) throws SQLException {
        requireFits(sql);
        use(sql.database());
        Map<String, String> wanted = wanted(sql);
        Map<String, String> present = present(wanted.keySet());
        List<String> undo = new ArrayList<>();
        Set<String> refused = new TreeSet<>();
        boolean getsKey = wouldGetKey(sql, present);
        DdlStep.withCleanUp(
                connection,
                () -> {
                    // A variable that the server lacks is not among those present: it has no such feature to switch.
                    for (Map.Entry<String, String> variable : present.entrySet()) {
                        String name = variable.getKey();
                        String value = requireNonNull(wanted.get(name));
                        if (value.equalsIgnoreCase(variable.getValue())) {
                            continue;
                        }
                        if (set(name, value, sql)) {
                            undo.add(name + " = " + (name.equals("timestamp") ? "DEFAULT" : variable.getValue()));
                        } else {
                            refused.add(name);
                        }
                    }
                    if (getsKey && refused.contains(GENERATES_KEYS)) {
                        throw staysOn(GENERATES_KEYS, "would give the table a key of its own", sql);
                    }
                    execute(sql, refused);
                },
                () -> {
                    if (!undo.isEmpty()) {
                        connection.execute("SET SESSION " + String.join(", ", undo));
                    }
                    connection.execute(restoreSession);
                });
    }

    /** A server drops the connection at a statement that is too long, which would pass for an outage for ever. */
    private void requireFits(Entry.Sql sql) throws SQLException {
        int length = sql.text().bytes().length;
        if (length >= LEAST_USUAL_PACKET
                && length + 2
                        >= connection
                                .list(SqlText.of("SELECT @@max_allowed_packet"), row -> row.getLong(1))
                                .get(0)) {
            throw new DrainerException(
                    ErrorCode.SERVER_REJECTED,
                    "the statement %s has %d bytes, which is more than the downstream's max_allowed_packet"
                            .formatted(Statements.excerpt(sql), length),
                    "raise that to the upstream's, and start again");
        }
    }

    /** Whether the server would generate an invisible primary key, if it were left to. */
    private boolean wouldGetKey(Entry.Sql sql, Map<String, String> present) throws SQLException {
        return "1".equals(present.get(GENERATES_KEYS))
                && DdlReader.read(sql) instanceof Ddl.CreateTable create
                && create.like() == null
                && !hasPlainEngine(create)
                && create.clauses().primaryKey().isEmpty()
                && catalog.definition(create.table().value()).isEmpty();
    }

    private void execute(Entry.Sql sql, Set<String> refused) throws SQLException {
        try {
            connection.execute(new SqlText().append(sql.text().bytes()));
        } catch (SQLException e) {
            for (String variable : refused) {
                if (STRICTNESS.containsEntry(variable, e.getErrorCode())) {
                    throw staysOn(variable, "answers with " + SqlFailures.describe(e), sql);
                }
            }
            throw e;
        }
    }

    private static DrainerException staysOn(String variable, String effect, Entry.Sql sql) {
        return new DrainerException(
                ErrorCode.SERVER_REJECTED,
                "the account may not turn %s off for the statement %s, so the downstream %s"
                        .formatted(variable, Statements.excerpt(sql), effect),
                "grant it SESSION_VARIABLES_ADMIN there, or SET GLOBAL %s = OFF, and start again".formatted(variable));
    }

    /** Where the default database is not there, the statement only has qualified names that concern us. */
    private void use(String database) throws SQLException {
        try {
            if (!database.isEmpty()) {
                connection.execute("USE " + SqlText.quote(database));
                return;
            }
        } catch (SQLException e) {
            if (e.getErrorCode() != DownstreamCatalog.UNKNOWN_DATABASE && !SqlFailures.isDenied(e)) {
                throw e;
            }
        }
        connection.execute("USE information_schema");
    }

    /** With names in place of numbers, which TiDB does not take and which cannot be compared with what is set. */
    private Map<String, String> wanted(Entry.Sql sql) throws SQLException {
        Map<String, String> wanted = new TreeMap<>(
                Maps.filterKeys(sql.session(), name -> VARIABLE.matcher(name).matches()));
        // Where the upstream generated a key, it logged the definition with that key in it.
        wanted.put(GENERATES_KEYS, "0");
        // This is not logged, and only refuses definitions: the upstream has taken this one.
        wanted.put("innodb_strict_mode", "0");
        wanted.computeIfPresent("sql_mode", (name, mode) -> "'" + String.join(",", modes(sql, mode)) + "'");
        // Only CONVERT TO CHARACTER SET DEFAULT reads it, and that is rewritten.
        wanted.remove("collation_database");
        new StatementZone(connection, catalog, sql)
                .substitute()
                .ifPresent(zone -> wanted.put("time_zone", "'" + zone + "'"));
        wanted.replace("lc_time_names", "0", "'en_US'");
        for (String name :
                List.of("character_set_client", "collation_connection", "collation_server", UTF8MB4_COLLATION)) {
            String id = wanted.get(name);
            if (id != null && NUMBER.matcher(id).matches()) {
                nameCollation(wanted, name, id);
            }
        }
        return wanted;
    }

    /**
     * InnoDB may stand in for an engine that the downstream has disabled and that nobody asked for. It must not for a table
     * with foreign keys, which would cascade on this side alone.
     */
    private static Set<String> modes(Entry.Sql sql, String logged) {
        Set<String> modes = new LinkedHashSet<>(SqlMode.names(logged));
        if (DdlReader.read(sql) instanceof Ddl.CreateTable create && hasPlainEngine(create)) {
            if (!create.parents().isEmpty()) {
                modes.add(NO_SUBSTITUTION);
            } else if (Note.IMPLIED_ENGINE.of(sql).isPresent()) {
                modes.removeAll(Set.of(NO_SUBSTITUTION, "TRADITIONAL"));
            }
        }
        return modes;
    }

    private static boolean hasPlainEngine(Ddl.CreateTable create) {
        Ddl.Option engine = create.clauses().engine();
        return engine != null && TableOptions.isPlainEngine(engine.value());
    }

    private void nameCollation(Map<String, String> wanted, String variable, String id) throws SQLException {
        Collation collation = catalog.collationById(id).orElse(null);
        if (collation != null) {
            wanted.put(
                    variable,
                    "'" + (variable.equals("character_set_client") ? collation.characterSet() : collation.name())
                            + "'");
        } else if (Integer.parseInt(id) >= 255) {
            // The collations that MySQL 8.0 added, which TiDB has few of. All are of utf8mb4, as the connection is.
            LOG.debug("The downstream has no collation {} for {}, and keeps its own", id, variable);
            wanted.remove(variable);
        }
    }

    /** The values of those variables that exist, as literals. */
    private Map<String, String> present(Set<String> names) throws SQLException {
        String query =
                names.stream().collect(joining("', '", "SHOW SESSION VARIABLES WHERE Variable_name IN ('", "')"));
        return ImmutableMap.copyOf(
                connection.list(SqlText.of(query), row -> Map.entry(row.getString(1), literal(row.getString(2)))));
    }

    private static String literal(String value) {
        return switch (value) {
            case "ON" -> "1";
            case "OFF" -> "0";
            default -> NUMBER.matcher(value).matches() ? value : "'" + value + "'";
        };
    }

    private boolean set(String name, String value, Entry.Sql sql) throws SQLException {
        try {
            connection.execute("SET SESSION " + name + " = " + value);
            return true;
        } catch (SQLException e) {
            if (SqlFailures.isOutage(e) || matters(name, sql)) {
                throw e;
            }
            LOG.debug("The downstream does not let us set {}: {}", name, SqlFailures.describe(e));
            return false;
        }
    }

    /** Whether the statement could succeed with another result if the variable kept the downstream's value. */
    private static boolean matters(String name, Entry.Sql sql) {
        return switch (name) {
            case "default_table_encryption", "sql_auto_is_null", "unique_checks" -> false;
            case UTF8MB4_COLLATION -> Ascii.toLowerCase(Statements.text(sql)).contains("utf8mb4");
            default -> !STRICTNESS.containsKey(name);
        };
    }
}
