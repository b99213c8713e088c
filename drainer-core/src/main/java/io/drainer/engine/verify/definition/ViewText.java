package io.drainer.engine.verify.definition;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.mysql.ddl.Lexeme;
import io.drainer.mysql.server.Queries;
import io.drainer.mysql.server.SqlText;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Reads a view. Its definer and SQL SECURITY are left out, since a downstream may refuse to keep them.
 *
 * <p>SHOW CREATE VIEW parses the stored query and prints it anew under our settings. So it is the same for a view and
 * for its copy, whatever session made either. The text in information_schema is not, and it also lacks the list of
 * columns, introducers, and every character beyond utf8mb3.
 */
final class ViewText {
    private static final int NOT_SUPPORTED = 1235;

    private ViewText() {}

    static Definition read(Connection connection, TableName view, Renaming names, boolean alike) throws SQLException {
        List<Lexeme> query;
        try {
            query = afterName(Lexeme.of(showCreate(connection, view)));
        } catch (SQLException e) {
            if (e.getErrorCode() != NOT_SUPPORTED) {
                throw e;
            }
            // The server cannot print a view that has JSON_TABLE and has lost one of its tables.
            String stored = Queries.text(
                            connection,
                            "SELECT view_definition FROM information_schema.views WHERE table_schema = ? AND table_name = ?",
                            view.schema(),
                            view.table())
                    .orElse("");
            query = Lexeme.of(statement(connection, stored.getBytes(UTF_8), "utf8mb4"));
        }
        return new Definition(true, List.of(), Set.of(ViewQuery.canonical(query, view.schema(), names, alike)));
    }

    private static Entry.Sql showCreate(Connection connection, TableName view) throws SQLException {
        byte[] text;
        String characterSet;
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute("SET @results = @@character_set_results, character_set_results = binary");
            try (ResultSet row = statement.executeQuery("SHOW CREATE VIEW " + SqlText.quote(view))) {
                row.next();
                text = row.getBytes(2);
                characterSet = new String(row.getBytes(3), UTF_8);
            } finally {
                statement.execute("SET character_set_results = @results");
            }
        }
        return statement(connection, text, characterSet);
    }

    private static Entry.Sql statement(Connection connection, byte[] text, String characterSet) throws SQLException {
        String collation = Queries.text(
                        connection,
                        "SELECT id FROM information_schema.collations WHERE character_set_name = ?",
                        characterSet)
                .orElse("");
        return new Entry.Sql(new Value.Bytes(text), "", Map.of("character_set_client", collation));
    }

    /** What follows {@code CREATE ... VIEW database.name}. */
    private static List<Lexeme> afterName(List<Lexeme> create) {
        int at = 0;
        while (!create.get(at).is("VIEW")) {
            at++;
        }
        return create.subList(at + (create.get(at + 2).is(".") ? 4 : 2), create.size());
    }
}
