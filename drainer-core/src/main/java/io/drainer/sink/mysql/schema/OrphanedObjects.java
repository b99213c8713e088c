package io.drainer.sink.mysql.schema;

import io.drainer.change.Entry;
import io.drainer.checkpoint.TableName;
import io.drainer.ddl.Ddl;
import io.drainer.ddl.DdlReader;
import io.drainer.ddl.Lexeme;
import io.drainer.ddl.Mention;
import io.drainer.ddl.SqlEditor;
import io.drainer.sql.RawConnection;
import io.drainer.sql.SqlText;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Defines a view over views or functions whose definer has no account downstream. The server refuses to look into those, so
 * they run with their caller's rights for the moment. A crash can leave them so, which gives nobody more rights.
 */
final class OrphanedObjects {
    static final int NO_SUCH_DEFINER = 1449;

    private static final Logger LOG = LoggerFactory.getLogger(OrphanedObjects.class);

    private final RawConnection connection;
    private final Catalog catalog;
    private final LoggedSession session;
    private final Set<TableName> views = new HashSet<>();
    /** Outer views come first, since they too can be defined only while the inner ones are open. */
    private final Deque<Step> restore = new ArrayDeque<>();

    OrphanedObjects(RawConnection connection, Catalog catalog, LoggedSession session) {
        this.connection = connection;
        this.catalog = catalog;
        this.session = session;
    }

    void define(Entry.Sql view, Step step) throws SQLException {
        Step.withCleanUp(
                connection,
                () -> {
                    openWhatIsRead(view);
                    step.run();
                },
                () -> {
                    for (Step undo : restore) {
                        undo.run();
                    }
                });
    }

    private void openWhatIsRead(Entry.Sql view) throws SQLException {
        for (Mention mention : Mention.in(view, (Ddl.Define) DdlReader.read(view))) {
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
        Entry.Sql printed = catalog.printView(name);
        Ddl.Option security = ((Ddl.Define) DdlReader.read(printed)).security();
        if (security != null && security.value().equals("DEFINER")) {
            SqlEditor alter = new SqlEditor(printed)
                    .replace(List.of(Lexeme.of(printed).get(0).token()), "ALTER");
            Entry.Sql asItWas = alter.result();
            security.set(alter, "", "INVOKER");
            LOG.info("View {} is SQL SECURITY INVOKER while a view over it is defined", name);
            session.run(alter.result());
            restore.push(() -> session.run(asItWas));
        }
    }

    private void openFunction(TableName name) throws SQLException {
        if (catalog.runsAsDefiner(name)) {
            String alter = "ALTER FUNCTION " + SqlText.quote(name) + " SQL SECURITY ";
            LOG.info("Function {} is SQL SECURITY INVOKER while a view over it is defined", name);
            connection.execute(alter + "INVOKER");
            restore.push(() -> connection.execute(alter + "DEFINER"));
        }
    }
}
