package io.drainer.mysql.copy;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import com.google.common.primitives.Bytes;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.model.statement.Ddl.ObjectType;
import io.drainer.model.statement.Note;
import io.drainer.model.statement.Token;
import io.drainer.model.table.CaseRule;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.checks.server.Visibility;
import io.drainer.mysql.ddl.ServerWritten;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Purpose;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.BinlogState;
import io.drainer.mysql.server.catalog.Collation;
import io.drainer.mysql.server.catalog.Grants;
import io.drainer.mysql.server.catalog.MissingTransactions;
import io.drainer.mysql.server.catalog.PrintedTable;
import io.drainer.mysql.server.catalog.SchemaObject;
import io.drainer.mysql.server.catalog.SchemaObjects;
import io.drainer.mysql.server.catalog.SessionZone;
import io.drainer.spi.ContentionException;
import io.drainer.spi.check.Verdict;
import io.drainer.spi.copy.UpstreamCatalog;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a MySQL upstream's position, and its definitions as statements like those that its binlog holds. */
final class MySqlUpstreamCatalog extends MySqlCopyCatalog implements UpstreamCatalog {
    private static final Pattern EVENT_HEAD =
            Pattern.compile("(?:" + PrintedTable.NAME + "|" + PrintedTable.STRING + "|(?! DO )[^`'])*+");

    private static final Pattern ROUTINE_HEAD =
            Pattern.compile("CREATE DEFINER=%1$s@%1$s \\w+ %1$s".formatted("(?:`[^`]*+`|\"[^\"]*+\")++"));

    /** {@code clauses} are those of a CREATE DATABASE. */
    private record Defaults(String clauses, String collation) {}

    private final Filter filter;
    private final Supplier<Map<String, String>> systemZone = Suppliers.memoize(this::readSystemZone);
    private final Supplier<String> caseSetting = Suppliers.memoize(() -> global("lower_case_table_names"));
    private final Supplier<String> incarnation = Suppliers.memoize(() -> new BinlogState(server).incarnation());

    MySqlUpstreamCatalog(Endpoint endpoint, Filter filter) {
        super(Session.open("upstream", endpoint, Purpose.COPY));
        this.filter = filter;
    }

    @Override
    public String incarnation() {
        return incarnation.get();
    }

    @Override
    public Position position(Progress node) {
        return continuing(node, new BinlogState(server).endLike(node.position()));
    }

    /** Refuses a position of this server that is behind the node: a copy from there would miss changes. */
    Position continuing(Progress node, Position end) {
        if (node.position() instanceof GtidSet held
                && !end.covers(held)
                && MissingTransactions.among(held, server).isEmpty()) {
            throw new OutageException(server.name() + " is still committing transactions that this node holds", null);
        }
        if (!end.covers(node.position())
                || (end instanceof BinlogOffset
                        && !node.upstreamId().isEmpty()
                        && !node.upstreamId().equals(new BinlogState(server).id()))) {
            throw new DrainerException(
                    ErrorCode.WRONG_UPSTREAM,
                    "%s stands at %s, which does not continue the node's position %s, so no table can be copied from it"
                            .formatted(server.name(), end, node.position()),
                    "point [source] at the server that the node follows, or let this one catch up");
        }
        return end;
    }

    @Override
    public Verdict visibility(List<TableName> listed) {
        Inventory inventory = Inventory.ofNames(listed, filter);
        return new Visibility(new CheckedServer("upstream", server), inventory, filter).judge();
    }

    @Override
    public Database database(String name, boolean withPrograms) {
        Defaults defaults = defaults(name);
        List<SchemaObject> programs = withPrograms ? new SchemaObjects(server).programs(List.of(name)) : List.of();
        return new Database(
                name,
                sql.statement("CREATE DATABASE " + SqlText.quote(name) + defaults.clauses()),
                defaults.collation(),
                programs.stream().map(each -> program(each.type(), each.name())).toList());
    }

    @Override
    public Entry.Sql databaseLike(String name, String model) {
        return sql.statement("CREATE DATABASE IF NOT EXISTS " + SqlText.quote(name)
                + defaults(model).clauses());
    }

    @Override
    public Entry.Sql collating(String database, String collation) {
        return sql.statement("ALTER DATABASE %s COLLATE `%s`".formatted(SqlText.quote(database), collation));
    }

    private Defaults defaults(String database) {
        String printed = show("DATABASE " + SqlText.quote(database), row -> row.getString(2));
        String encryption = printed.contains(" DEFAULT ENCRYPTION='Y' */") ? " ENCRYPTION 'Y'" : "";
        return existing(
                "SELECT default_character_set_name, default_collation_name FROM information_schema.schemata WHERE schema_name = ?",
                row -> new Defaults(
                        " " + Collation.clause(row.getString(1), row.getString(2)) + encryption, row.getString(2)),
                database);
    }

    private Program program(ObjectType type, TableName name) {
        return show(type + " " + SqlText.quote(name), row -> {
            // A body is kept in the character set of the client that wrote it.
            Map<String, String> session = new HashMap<>(
                    clientSettings(row.getString("character_set_client"), row.getString("collation_connection")));
            session.put("sql_mode", "'" + row.getString("sql_mode") + "'");
            if (type == ObjectType.EVENT) {
                String zone = row.getString("time_zone");
                session.putAll(zone.equals("SYSTEM") ? systemZone.get() : Map.of("time_zone", "'" + zone + "'"));
                // By today's clock, an event whose time has passed would be dropped as soon as it is created.
                session.put("timestamp", creationTime(name));
            } else if (type == ObjectType.FUNCTION && server.has(Trait.UTF8MB4_DEFAULT_SETTING)) {
                // The type that it returns is printed without its collation if that is utf8mb4_0900_ai_ci.
                session.put("default_collation_for_utf8mb4", "255");
            }
            byte[] text = row.getBytes("Create " + type);
            if (text == null) {
                throw new DrainerException(
                        ErrorCode.ACCESS_DENIED,
                        "the upstream does not show this account the definition of " + name,
                        "run there: " + Grants.read(server, false).toShowRoutines());
            }
            Entry.Sql printed =
                    sql.definition(name, printsClientsHead(type) ? withServersHead(type, name, text) : text, session);
            if (server.caseRule() == CaseRule.IGNORED) {
                // The body may spell a table's name otherwise than the table does.
                printed = Note.CASE_RULE.on(printed, caseSetting.get());
            }
            Entry.Sql drop = sql.statement("DROP %s IF EXISTS %s".formatted(type, SqlText.quote(name)));
            return new Program(
                    // MariaDB 10 knows of packages only in the ORACLE mode that they were made in.
                    type.isPackage() ? drop.withSetting("sql_mode", "'" + row.getString("sql_mode") + "'") : drop,
                    type == ObjectType.EVENT ? withClientsHead(printed) : printed,
                    row.getString("Database Collation"));
        });
    }

    /** MySQL 5.7 prints a routine's name in the client's character set, although it logs it in UTF-8. */
    private boolean printsClientsHead(ObjectType type) {
        return type != ObjectType.EVENT && !server.has(Trait.DATA_DICTIONARY) && !server.has(Trait.MARIADB_GRAMMAR);
    }

    private byte[] withServersHead(ObjectType type, TableName name, byte[] text) {
        Matcher head = ROUTINE_HEAD.matcher(new String(text, ISO_8859_1));
        if (!head.lookingAt()) {
            return text;
        }
        String definer = new SchemaObjects(server)
                .definer(type, name)
                .orElseThrow(() -> new ContentionException("it was dropped"));
        String own =
                "CREATE DEFINER=%s %s %s".formatted(SqlText.quoteAccount(definer), type, SqlText.quote(name.table()));
        return Bytes.concat(own.getBytes(UTF_8), Arrays.copyOfRange(text, head.end(), text.length));
    }

    private String creationTime(TableName event) {
        return existing(
                "SELECT UNIX_TIMESTAMP(created) FROM information_schema.events WHERE event_schema = ? AND event_name = ?",
                row -> row.getString(1),
                event.schema(),
                event.table());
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
        SessionZone system = SessionZone.system(server);
        String offset = "'" + system.offsetAt(Long.parseLong(server.text("SELECT UNIX_TIMESTAMP()"))) + "'";
        return system.identify()
                .map(zone -> Map.of("time_zone", offset, SessionZone.VARIABLE, "'" + zone + "'"))
                .orElse(Map.of("time_zone", offset));
    }

    @Override
    public Entry.Sql view(TableName name) {
        return ServerError.unless(ServerError.NOT_SUPPORTED, () -> showCreateView(name))
                .map(shown -> sql.definition(name, shown.text().bytes(), shown.session()))
                .map(ServerWritten::inClientsCharset)
                .orElseGet(() -> Views.fromCatalog(this, name));
    }

    private <T> T show(String object, Session.RowReader<T> reader) {
        return existing("SHOW CREATE " + object, reader);
    }

    /** The first row of an answer that has one for as long as its subject exists. */
    <T> T existing(String query, Session.RowReader<T> reader, Object... parameters) {
        return server.first(query, reader, parameters).orElseThrow(() -> new ContentionException("it was dropped"));
    }

    @Override
    public boolean logsColumnNames() {
        return global("binlog_row_metadata").equals("FULL");
    }

    @Override
    public boolean logsBareRows() {
        return !server.has(Trait.ALWAYS_LOGS_SIGNS)
                && !Set.of("MINIMAL", "FULL").contains(global("binlog_row_metadata"));
    }

    /**
     * DDL waits for a snapshot's read, and every later statement on its table waits for the DDL. So does this probe, which
     * is how an account with no right to see other sessions can tell.
     */
    @Override
    public boolean isAwaited(List<TableName> tables) {
        try {
            MySqlSnapshots.touch(server, tables);
            return false;
        } catch (ContentionException queued) {
            return true;
        }
    }

    @Override
    public void abort() {
        server.abort();
    }
}
