package io.drainer.mysql.sink.schema;

import static java.util.Objects.requireNonNull;

import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Ddl.ObjectType;
import io.drainer.model.statement.Mention;
import io.drainer.mysql.ddl.BodyReader;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.Lexeme;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.server.RawConnection;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.sink.schema.DownstreamCatalog.Item;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Defines a view over views or functions whose definer has no account downstream. The server refuses to look into those, so
 * they run with their caller's rights for the moment. Each is noted first, so that it is closed again after a crash.
 */
final class OrphanedObjects {
    static final int NO_SUCH_DEFINER = 1449;

    private static final Logger LOG = LoggerFactory.getLogger(OrphanedObjects.class);
    private static final String DEFINER = "DEFINER";
    private static final String INVOKER = "INVOKER";

    private final RawConnection connection;
    private final DownstreamCatalog catalog;
    private final LoggedSession session;
    private final OpenedRows rows;
    private final Set<TableName> views = new HashSet<>();
    /** Outer views come first, since they too can be defined only while the inner ones are open. */
    private final Deque<Item> opened = new ArrayDeque<>();

    OrphanedObjects(RawConnection connection, DownstreamCatalog catalog, LoggedSession session, NodeId node) {
        this.connection = connection;
        this.catalog = catalog;
        this.session = session;
        this.rows = new OpenedRows(connection, node);
    }

    void define(Entry.Sql view, DdlStep step) throws SQLException {
        DdlStep.withCleanUp(
                connection,
                () -> {
                    openWhatIsRead(view);
                    step.run();
                },
                () -> close(opened));
    }

    /** Closes what an interrupted definition has left open. */
    void recover() throws SQLException {
        close(rows.read());
    }

    private void openWhatIsRead(Entry.Sql view) throws SQLException {
        for (Mention mention : BodyReader.mentions(view, (Ddl.Define) DdlReader.read(view))) {
            openView(
                    mention.name().isQualified()
                            ? mention.name().value()
                            : new TableName(
                                    view.database(), mention.name().value().table()));
        }
        List<Lexeme> words = Lexeme.of(view);
        for (int at = 3; at < words.size(); at++) {
            if (words.get(at).is("(")) {
                String database = words.get(at - 2).is(".") ? words.get(at - 3).unquoted() : view.database();
                openFunction(new TableName(database, words.get(at - 1).unquoted()));
            }
        }
    }

    /** The server does not even print a view before what it reads is open. */
    private void openView(TableName name) throws SQLException {
        if (!views.add(name) || !catalog.isView(name)) {
            return;
        }
        for (TableName function : catalog.functionsCalledBy(name)) {
            openFunction(function);
        }
        for (TableName table : catalog.tablesReadBy(name)) {
            openView(table);
        }
        open(new Item(ObjectType.VIEW, name));
    }

    private void openFunction(TableName name) throws SQLException {
        open(new Item(ObjectType.FUNCTION, name));
    }

    private void open(Item item) throws SQLException {
        if (catalog.hasSecurity(item, DEFINER)) {
            LOG.info("{} {} is SQL SECURITY INVOKER while a view over it is defined", item.type(), item.name());
            rows.add(item);
            opened.push(item);
            setSecurity(item, INVOKER);
        }
    }

    private void close(Collection<Item> items) throws SQLException {
        for (Item item : items) {
            if (catalog.hasSecurity(item, INVOKER)) {
                setSecurity(item, DEFINER);
            }
        }
        if (!items.isEmpty()) {
            rows.clear();
        }
    }

    private void setSecurity(Item item, String security) throws SQLException {
        if (item.type() == ObjectType.FUNCTION) {
            connection.execute("ALTER FUNCTION " + SqlText.quote(item.name()) + " SQL SECURITY " + security);
            return;
        }
        Entry.Sql printed = catalog.printView(item.name());
        SqlEditor alter =
                new SqlEditor(printed).replace(List.of(Lexeme.of(printed).get(0).token()), "ALTER");
        alter.set(requireNonNull(((Ddl.Define) DdlReader.read(printed)).security()), "", security);
        session.run(alter.result());
    }
}
