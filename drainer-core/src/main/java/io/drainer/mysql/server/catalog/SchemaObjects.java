package io.drainer.mysql.server.catalog;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.drainer.checkpoint.TableName;
import io.drainer.model.statement.Ddl.ObjectType;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What a server's databases hold, whose rights those objects run with, and how views depend on the others. */
public record SchemaObjects(Session session) {
    /** The tables, views and sequences of a database; none if it does not exist. */
    public List<SchemaObject> tables(String database) {
        Session.RowReader<SchemaObject> reader = row -> new SchemaObject(
                row.getString(2).equals("BASE TABLE") ? ObjectType.TABLE : ObjectType.valueOf(row.getString(2)),
                new TableName(database, row.getString(1)));
        String query = "SHOW FULL TABLES FROM " + SqlText.quote(database);
        return ServerError.unless(ServerError.NO_SUCH_DATABASE, () -> session.list(query, reader))
                .orElse(List.of());
    }

    /** The routines and events of some databases, by type and name. So a package comes before its body. */
    public List<SchemaObject> programs(List<String> databases) {
        if (databases.isEmpty()) {
            return List.of();
        }
        List<String> listed = new ArrayList<>(databases);
        DefinitionQueries.keepApart(session, listed);
        String query = """
                SELECT routine_type, routine_schema, routine_name FROM information_schema.routines WHERE routine_schema IN %1$s
                UNION ALL SELECT 'EVENT', event_schema, event_name FROM information_schema.events WHERE event_schema IN %1$s
                ORDER BY 1, 3""".formatted(SqlText.placeholders(listed.size()));
        Session.RowReader<SchemaObject> reader = row ->
                new SchemaObject(ObjectType.named(row.getString(1)), new TableName(row.getString(2), row.getString(3)));
        // MySQL 5.7 and MariaDB ignore letter case in that condition, although their names of databases may not.
        List<String> wanted = Lists.transform(databases, session.caseRule()::fold);
        return session.list(query, reader, Iterables.toArray(Iterables.concat(listed, listed), Object.class)).stream()
                .filter(program ->
                        wanted.contains(session.caseRule().fold(program.name().schema())))
                .toList();
    }

    /** The account that a routine or event runs as; empty if there is no such object. */
    public Optional<String> definer(ObjectType type, TableName name) {
        String query = switch (type) {
            case EVENT -> "SELECT definer FROM information_schema.events WHERE event_schema = ? AND event_name = ?";
            case LIBRARY ->
                "SELECT creator FROM information_schema.libraries WHERE library_schema = ? AND library_name = ?";
            default ->
                "SELECT definer FROM information_schema.routines WHERE routine_schema = ? AND routine_name = ?"
                        + " AND routine_type = '" + type + "'";
        };
        return session.findText(query, name.schema(), name.table());
    }

    /** Whether the view or function exists, with this SQL SECURITY. */
    public boolean hasSecurity(SchemaObject object, String security) {
        String objects = object.type() == ObjectType.VIEW
                ? "views WHERE " + DefinitionQueries.byTable(session)
                : "routines WHERE routine_schema = ? AND routine_name = ? AND routine_type = 'FUNCTION'";
        String query = "SELECT 1 FROM information_schema." + objects + " AND security_type = ?";
        return session.exists(query, object.name().schema(), object.name().table(), security);
    }

    public List<TableName> tablesReadBy(TableName view) {
        String usage = "information_schema.view_table_usage WHERE view_schema = ? AND view_name = ?";
        return session.names("SELECT table_schema, table_name FROM " + usage, view.schema(), view.table());
    }

    public List<TableName> functionsCalledBy(TableName view) {
        String usage = "information_schema.view_routine_usage WHERE table_schema = ? AND table_name = ?";
        return session.names("SELECT specific_schema, specific_name FROM " + usage, view.schema(), view.table());
    }
}
