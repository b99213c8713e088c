package io.drainer.mysql.copy;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.Note;
import io.drainer.model.statement.Token;
import io.drainer.model.table.CaseRule;
import io.drainer.mysql.ddl.ServerWritten;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.mysql.server.catalog.PrintedTable;
import io.drainer.mysql.server.catalog.SchemaObjects;
import io.drainer.mysql.server.catalog.SessionZone;
import io.drainer.spi.copy.ContentionException;
import io.drainer.spi.copy.UpstreamCatalog.Database;
import io.drainer.spi.copy.UpstreamCatalog.Program;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the upstream's definitions, as statements like those that its binlog holds. */
final class Definitions {
    /** For text that the server has written: nothing that it printed is refused or read otherwise. */
    private static final Map<String, String> AS_PRINTED = Map.of(
            "character_set_client", "45",
            "collation_connection", "45",
            "sql_mode", "'ALLOW_INVALID_DATES,NO_ENGINE_SUBSTITUTION'",
            "time_zone", "'+00:00'",
            "explicit_defaults_for_timestamp", "1",
            "default_table_encryption", "0",
            "sql_require_primary_key", "0");

    private static final Pattern EVENT_HEAD =
            Pattern.compile("(?:" + PrintedTable.NAME + "|" + PrintedTable.STRING + "|(?! DO )[^`'])*+");

    private record Defaults(String charset, String collation, boolean encrypted) {
        String clauses() {
            return " CHARACTER SET %s COLLATE %s%s".formatted(charset, collation, encrypted ? " ENCRYPTION 'Y'" : "");
        }
    }

    private final Session upstream;
    private final Catalog catalog;
    private final Supplier<Map<String, String>> systemZone = Suppliers.memoize(this::readSystemZone);

    Definitions(Session upstream, Catalog catalog) {
        this.upstream = upstream;
        this.catalog = catalog;
    }

    static Entry.Sql statement(String text) {
        return new Entry.Sql(new Value.Bytes(text.getBytes(UTF_8)), "", AS_PRINTED);
    }

    static Entry.Sql table(TableName name, PrintedTable printed) {
        return new Entry.Sql(new Value.Bytes(printed.bytes()), name.schema(), AS_PRINTED);
    }

    /** In this order, each passes over a name that is of the other kind. */
    static List<Entry.Sql> removal(TableName name) {
        return Stream.of("TABLE", "VIEW")
                .map(kind -> statement("DROP %s IF EXISTS %s".formatted(kind, SqlText.quote(name))))
                .toList();
    }

    Database database(String name, boolean withPrograms) {
        Defaults defaults = defaults(name);
        return new Database(
                name,
                statement("CREATE DATABASE " + SqlText.quote(name) + defaults.clauses()),
                defaults.collation(),
                withPrograms ? programs(name) : List.of());
    }

    Entry.Sql databaseLike(String name, String model) {
        return statement("CREATE DATABASE IF NOT EXISTS " + SqlText.quote(name)
                + defaults(model).clauses());
    }

    private Defaults defaults(String database) {
        boolean encrypted = show("DATABASE " + SqlText.quote(database), row -> row.getString(2))
                .contains(" DEFAULT ENCRYPTION='Y' */");
        return existing(upstream.first(
                "SELECT default_character_set_name, default_collation_name FROM information_schema.schemata WHERE schema_name = ?",
                row -> new Defaults(row.getString(1), row.getString(2), encrypted),
                database));
    }

    private List<Program> programs(String database) {
        return new SchemaObjects(upstream)
                .programs(database).stream()
                        .map(program -> program(program.type().name(), program.name()))
                        .toList();
    }

    private Program program(String type, TableName name) {
        return show(type + " " + SqlText.quote(name), row -> {
            // A body is kept in the character set of the client that wrote it.
            Map<String, String> session = asPrintedBut(catalog.clientSettings(
                    row.getString("character_set_client"), row.getString("collation_connection")));
            session.put("sql_mode", "'" + row.getString("sql_mode") + "'");
            if (type.equals("EVENT")) {
                String zone = row.getString("time_zone");
                session.putAll(zone.equals("SYSTEM") ? systemZone.get() : Map.of("time_zone", "'" + zone + "'"));
                // By today's clock, an event whose time has passed would be dropped as soon as it is created.
                session.put("timestamp", creationTime(name));
            } else if (type.equals("FUNCTION")) {
                // The type that it returns is printed without its collation if that is utf8mb4_0900_ai_ci.
                session.put("default_collation_for_utf8mb4", "255");
            }
            byte[] text = row.getBytes("Create " + type);
            if (text == null) {
                throw new DrainerException(
                        ErrorCode.ACCESS_DENIED,
                        "the upstream does not show this account the definition of " + name,
                        "GRANT SHOW_ROUTINE ON *.* to it");
            }
            Entry.Sql printed = withCaseRule(new Entry.Sql(new Value.Bytes(text), name.schema(), session));
            return new Program(
                    statement("DROP %s IF EXISTS %s".formatted(type, SqlText.quote(name))),
                    type.equals("EVENT") ? withClientsHead(printed) : printed,
                    row.getString("Database Collation"));
        });
    }

    /** Where the upstream ignores letter case, a body may spell a table's name otherwise than the table does. */
    private Entry.Sql withCaseRule(Entry.Sql program) {
        return upstream.caseRule() == CaseRule.IGNORED
                ? Note.CASE_RULE.on(program, upstream.text("SELECT @@lower_case_table_names"))
                : program;
    }

    private String creationTime(TableName event) {
        return existing(upstream.findText(
                "SELECT UNIX_TIMESTAMP(created) FROM information_schema.events WHERE event_schema = ? AND event_name = ?",
                event.schema(),
                event.table()));
    }

    /** The server writes an event in UTF-8 up to its body, which stays in the character set of the client. */
    private static Entry.Sql withClientsHead(Entry.Sql event) {
        Matcher head = EVENT_HEAD.matcher(new String(event.text().bytes(), ISO_8859_1));
        checkState(head.lookingAt());
        return new SqlEditor(event)
                .replace(
                        List.of(new Token(Token.Type.WORD, 0, head.end())),
                        new String(event.text().bytes(), 0, head.end(), UTF_8))
                .result();
    }

    /** Downstream, SYSTEM would mean that machine's zone. */
    private Map<String, String> readSystemZone() {
        upstream.execute("SET SESSION time_zone = 'SYSTEM'");
        int seconds = Integer.parseInt(upstream.text("SELECT TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), NOW())"));
        Optional<String> name = SessionZone.identify(upstream);
        upstream.execute("SET SESSION time_zone = '+00:00'");
        Map<String, String> session = new HashMap<>();
        session.put(
                "time_zone", "'" + ZoneOffset.ofTotalSeconds(seconds).getId().replace("Z", "+00:00") + "'");
        name.ifPresent(zone -> session.put(SessionZone.VARIABLE, "'" + zone + "'"));
        return session;
    }

    Entry.Sql view(TableName name) {
        return ServerError.unless(ServerError.NOT_SUPPORTED, () -> catalog.showCreateView(name))
                .map(shown -> ServerWritten.inClientsCharset(
                        new Entry.Sql(shown.text(), name.schema(), asPrintedBut(shown.session()))))
                .orElseGet(() -> fromCatalog(name));
    }

    private Entry.Sql fromCatalog(TableName view) {
        Views.Listed listed = Views.fromCatalog(upstream, view);
        String collation = Integer.toString(
                catalog.collation(listed.collation()).orElseThrow().id());
        return new Entry.Sql(
                new Value.Bytes(listed.create().getBytes(UTF_8)),
                view.schema(),
                asPrintedBut(Map.of("collation_connection", collation)));
    }

    private static Map<String, String> asPrintedBut(Map<String, String> settings) {
        Map<String, String> session = new HashMap<>(AS_PRINTED);
        session.putAll(settings);
        return session;
    }

    private <T> T show(String object, Session.RowReader<T> reader) {
        return existing(upstream.first("SHOW CREATE " + object, reader));
    }

    /** For an answer that has a row for as long as its subject exists. */
    static <T> T existing(Optional<T> row) {
        return row.orElseThrow(() -> new ContentionException("it was dropped"));
    }
}
