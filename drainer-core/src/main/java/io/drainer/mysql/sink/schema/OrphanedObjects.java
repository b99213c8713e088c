package io.drainer.mysql.sink.schema;

import static java.util.Objects.requireNonNull;

import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Ddl.ObjectType;
import io.drainer.model.statement.Mention;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.BodyReader;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.SchemaObject;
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

    private static final Logger LOG = LoggerFactory.getLogger(OrphanedObjects.class);
    private static final String DEFINER = "DEFINER";
    private static final String INVOKER = "INVOKER";

    private final DdlSession downstream;
    private final OpenedRows rows;
    private final Set<TableName> views = new HashSet<>();
    /** Outer views come first, since they too can be defined only while the inner ones are open. */
    private final Deque<SchemaObject> opened = new ArrayDeque<>();

    OrphanedObjects(DdlSession downstream, NodeId node) {
        this.downstream = downstream;
        this.rows = new OpenedRows(downstream.session(), node);
    }

    void define(Entry.Sql view, Runnable step) {
        downstream.withCleanUp(
                () -> {
                    openWhatIsRead(view);
                    step.run();
                },
                () -> close(opened));
    }

    /** Closes what an interrupted definition has left open. */
    void recover() {
        close(rows.read());
    }

    private void openWhatIsRead(Entry.Sql view) {
        for (Mention mention : BodyReader.mentions(view, (Ddl.Define) DdlReader.read(view))) {
            openView(mention.name().in(view.database()));
        }
        List<Token> words = Statements.tokens(view);
        for (int at = 3; at < words.size(); at++) {
            if (words.get(at).is("(")) {
                String database = words.get(at - 2).is(".") ? words.get(at - 3).unquoted() : view.database();
                openFunction(new TableName(database, words.get(at - 1).unquoted()));
            }
        }
    }

    /** The server does not even print a view before what it reads is open. */
    private void openView(TableName name) {
        if (!views.add(name) || !downstream.table(name).isView()) {
            return;
        }
        if (downstream.session().has(Trait.DATA_DICTIONARY)) {
            downstream.objects().functionsCalledBy(name).forEach(this::openFunction);
            downstream.objects().tablesReadBy(name).forEach(this::openView);
        } else {
            // Only a dictionary lists what a view reads. The other servers give its query even so.
            String query = downstream
                    .session()
                    .findText(
                            "SELECT view_definition FROM information_schema.views WHERE table_schema = ? AND table_name = ?",
                            name.schema(),
                            name.table())
                    .orElse("");
            openWhatIsRead(Statements.printed("CREATE VIEW v AS " + query, name.schema(), ""));
        }
        open(new SchemaObject(ObjectType.VIEW, name));
    }

    private void openFunction(TableName name) {
        open(new SchemaObject(ObjectType.FUNCTION, name));
    }

    private void open(SchemaObject item) {
        if (downstream.objects().hasSecurity(item, DEFINER)) {
            LOG.info("{} {} is SQL SECURITY INVOKER while a view over it is defined", item.type(), item.name());
            rows.add(item);
            opened.push(item);
            setSecurity(item, INVOKER);
        }
    }

    private void close(Collection<SchemaObject> items) {
        for (SchemaObject item : items) {
            if (downstream.objects().hasSecurity(item, INVOKER)) {
                setSecurity(item, DEFINER);
            }
        }
        if (!items.isEmpty()) {
            rows.clear();
        }
    }

    private void setSecurity(SchemaObject item, String security) {
        if (item.type() == ObjectType.FUNCTION) {
            downstream.execute("ALTER FUNCTION " + SqlText.quote(item.name()) + " SQL SECURITY " + security);
            return;
        }
        downstream.execute("USE " + SqlText.quote(item.name().schema()));
        Entry.Sql printed = downstream.catalog().showCreateView(item.name());
        SqlEditor alter = new SqlEditor(printed)
                .replace(List.of(Statements.tokens(printed).get(0)), "ALTER");
        alter.set(requireNonNull(((Ddl.Define) DdlReader.read(printed)).security()), "", security);
        downstream.run(alter.result());
    }
}
