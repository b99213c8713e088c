package io.drainer.mysql.cutover;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.primitives.Bytes;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.model.table.ListedTable;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.ddl.UpstreamMeaning;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Purpose;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.mysql.server.catalog.Grants;
import io.drainer.spi.Cutover;
import io.drainer.spi.TableSink;
import io.drainer.spi.copy.TargetCatalog;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The script for one node. It can be run again, and leaves the session's settings as they were. */
public final class CutoverScript {
    private static final Logger LOG = LoggerFactory.getLogger(CutoverScript.class);
    private static final String PREAMBLE = """
            -- The counters, triggers and events that replication leaves out. Run this on the downstream once the node has
            -- stopped for good: before that, what triggers and events write would be written twice.
            -- It is for MySQL or MariaDB. TiDB has no triggers or events, and refuses their statements.
            SET @drainer_client = @@character_set_client, @drainer_results = @@character_set_results,
                @drainer_collation = @@collation_connection, @drainer_mode = @@sql_mode;
            """;
    private static final String POSTAMBLE = """

            SET character_set_client = @drainer_client, character_set_results = @drainer_results,
                collation_connection = @drainer_collation, sql_mode = @drainer_mode;
            """;

    private final Session upstream;
    private final Catalog catalog;
    private final Filter filter;
    private final UnaryOperator<Entry.Sql> forDownstream;
    private final ByteArrayOutputStream script = new ByteArrayOutputStream();
    private final List<String> omissions = new ArrayList<>();

    /** Each trigger that is written, by its downstream name, to tell a merged table's copy of it from a clash. */
    private final Map<TableName, Value.Bytes> written = new HashMap<>();

    private CutoverScript(Session upstream, Filter filter, UnaryOperator<Entry.Sql> forDownstream) {
        this.catalog = new Catalog(upstream);
        this.forDownstream = forDownstream;
        this.upstream = upstream;
        this.filter = filter;
    }

    public static Cutover.Handover read(Endpoint upstream, Filter filter, TableSink downstream) {

        try (Session session = Session.open("upstream", upstream, Purpose.TEXT)) {
            TargetCatalog target;
            try {
                target = downstream.catalog();
            } catch (OutageException down) {
                LOG.warn(
                        "The script is for a server like the upstream, since the downstream cannot be asked: {}",
                        down.getMessage());
                return new CutoverScript(session, filter, sql -> sql).write();
            }
            try (target) {
                return new CutoverScript(
                                session,
                                filter,
                                sql -> target.restated(UpstreamMeaning.explicit(sql, session.flavour())))
                        .write();
            }
        }
    }

    private Cutover.Handover write() {
        List<ListedTable> listed = catalog.listTables(false);
        List<String> databases = catalog.databases();
        requireVisible(Grants.read(upstream, !catalog.global("partial_revokes").equals("ON")), listed, databases);
        Set<TableName> tables = new TreeSet<>(Lists.transform(listed, ListedTable::name));
        append(PREAMBLE);
        append(Counters.sql(upstream, filter.map(tables, name -> name)));
        append(Counters.sequencesSql(upstream, listed, filter));
        addTriggers(tables);
        databases.stream().filter(filter::takesDatabaseWhole).forEach(this::addEvents);
        append(POSTAMBLE);
        return new Cutover.Handover(new Value.Bytes(script.toByteArray()), List.copyOf(omissions));
    }

    /** The server hides triggers and events, with no error, from an account that may not change them. */
    private void requireVisible(Grants grants, List<ListedTable> tables, List<String> databases) {
        Set<String> lacking = new TreeSet<>();
        for (ListedTable table : tables) {
            if (!table.isView() && filter.includes(table.name()) && !grants.has("TRIGGER", table.name())) {
                lacking.add(grants.grantingIn("TRIGGER", table.name().schema()));
            }
        }
        for (String database : databases) {
            if (filter.takesDatabaseWhole(database) && !grants.has("EVENT", new TableName(database, ""))) {
                lacking.add(grants.grantingIn("EVENT", database));
            }
        }
        if (!lacking.isEmpty()) {
            throw new DrainerException(
                    ErrorCode.ACCESS_DENIED,
                    upstream.name() + " hides triggers or events from " + grants.account(),
                    "run there: " + String.join("; ", lacking));
        }
        if (databases.stream().noneMatch(filter::includesDatabase)) {
            throw new DrainerException(
                    ErrorCode.ACCESS_DENIED,
                    upstream.name() + " shows none of the node's databases to " + grants.account(),
                    "correct the filters, or grant TRIGGER and EVENT on those databases");
        }
    }

    private void addTriggers(Set<TableName> tables) {
        for (Trigger trigger : Trigger.readAll(upstream, catalog)) {
            if (!filter.includes(trigger.table())) {
                continue;
            }
            Trigger.Original original = trigger.readOriginal(catalog, upstream.flavour());
            try {
                add(trigger, trigger.routedCreation(original, filter, tables));
            } catch (DrainerException e) {
                omit(trigger, e.problem());
            }
        }
    }

    private void add(Trigger trigger, Entry.Sql statement) {
        String database = filter.route(trigger.table()).schema();
        TableName name = new TableName(database, trigger.name());
        Value.Bytes earlier = written.putIfAbsent(name, statement.text());
        if (earlier == null) {
            boolean atHome = filter.routeDatabase(trigger.table().schema()).equals(database);
            byte[] creation = under(trigger.context(), atHome, statement);
            use(database);
            append("DROP TRIGGER IF EXISTS %s;\n".formatted(SqlText.quote(trigger.name())));
            script.writeBytes(creation);
        } else if (!earlier.equals(statement.text())) {
            omit(trigger, "routes give another trigger the same name, " + name);
        }
    }

    private void use(String database) {
        append("\nSET NAMES utf8mb4;\nUSE %s;\n".formatted(SqlText.quote(database)));
    }

    /**
     * The statement with the settings that it needs, in the downstream's words. {@code atHome} says that the database in use is
     * the upstream's, and so has its default collation.
     */
    private byte[] under(CreationContext context, boolean atHome, Entry.Sql written) {
        boolean borrowsCollation = atHome && !context.databaseCollation().equals(context.presentCollation());
        Entry.Sql restated = forDownstream.apply(written);
        byte[] statement = restated.text().bytes();
        String delimiter = ";;";
        while (new String(statement, ISO_8859_1).contains(delimiter)) {
            delimiter += ";";
        }
        // The delimiter has a line of its own, because a body may end in a comment.
        String before = (borrowsCollation ? collating(written.database(), context.databaseCollation()) : "")
                + "%s\nDELIMITER %s\n".formatted(context.settingsSql(restated), delimiter);
        String after = "\n%s\nDELIMITER ;\n".formatted(delimiter)
                + (borrowsCollation ? collating(written.database(), context.presentCollation()) : "");
        return Bytes.concat(before.getBytes(UTF_8), statement, after.getBytes(UTF_8));
    }

    private String collating(String database, String collation) {
        return Statements.text(
                        forDownstream.apply(Statements.printed("ALTER DATABASE COLLATE " + collation, database, "")))
                + ";\n";
    }

    private void omit(Trigger trigger, String reason) {
        omit("Trigger %s on %s is left out: %s. Create it by hand.".formatted(trigger.name(), trigger.table(), reason));
    }

    private void omit(String sentence) {
        omissions.add(sentence);
        comment(sentence);
    }

    private void addEvents(String database) {
        record ScheduledEvent(String name, boolean enabled, CreationContext context) {}
        for (ScheduledEvent event : upstream.list(
                "SELECT event_name, status, %s FROM information_schema.events WHERE event_schema = ? ORDER BY 1"
                        .formatted(CreationContext.fields("event_schema")),
                row -> new ScheduledEvent(
                        row.getString(1), row.getString(2).equals("ENABLED"), CreationContext.read(row, catalog)),
                database)) {
            TableName name = new TableName(filter.routeDatabase(database), event.name());
            if (event.enabled()) {
                // Any ALTER EVENT gives the event the session's account and settings.
                String alter = "ALTER DEFINER = %s EVENT %s ENABLE"
                        .formatted(event.context().definer(), SqlText.quote(event.name()));
                try {
                    byte[] enabling = under(
                            event.context(),
                            true,
                            event.context().logged(event.context().encode(alter), name.schema()));
                    use(name.schema());
                    script.writeBytes(enabling);
                } catch (DrainerException e) {
                    omit("Event %s stays disabled: %s. Enable it by hand.".formatted(name, e.problem()));
                }
            } else {
                comment("Event %s stays disabled, as it is upstream.".formatted(name));
            }
        }
    }

    private void comment(String text) {
        append("\n-- " + text.replaceAll("\\p{Cntrl}", " ") + "\n");
    }

    private void append(String sql) {
        script.writeBytes(sql.getBytes(UTF_8));
    }
}
