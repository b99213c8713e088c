package io.drainer.mysql.cutover;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.mysql.server.Queries;
import io.drainer.mysql.server.SqlText;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A trigger of the upstream.
 *
 * @param firing such as "BEFORE INSERT"
 */
record Trigger(TableName table, String name, String firing, Context context) {
    /** Those of one table and kind are in the order in which they fire. */
    static List<Trigger> readAll(Connection connection) throws SQLException {
        return Queries.list(
                connection,
                """
                SELECT event_object_schema, event_object_table, trigger_name, CONCAT(action_timing, ' ', event_manipulation),
                    %s
                FROM information_schema.triggers ORDER BY 1, 2, 4, action_order""".formatted(Context.fields("trigger_schema")),
                row -> new Trigger(
                        new TableName(row.getString(1), row.getString(2)),
                        row.getString(3),
                        row.getString(4),
                        Context.read(row)));
    }

    /**
     * The body as its author sent it. The one in information_schema is for display: it has lost escapes and introducers.
     */
    Entry.Sql readBody(Connection connection) throws SQLException {
        byte[] text;
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute("SET character_set_results = binary");
            try (ResultSet row = statement.executeQuery(
                    "SHOW CREATE TRIGGER " + SqlText.quote(new TableName(table.schema(), name)))) {
                checkState(row.next(), "%s has no definition", name);
                text = row.getBytes(3);
            }
            statement.execute("SET character_set_results = utf8mb4");
        }
        // The server writes the head itself, with its names between backticks or, under ANSI_QUOTES, quotation marks.
        Matcher head = Pattern.compile("(?:`[^`]*+`|\"[^\"]*+\"|[^`\"])*? FOR EACH ROW ")
                .matcher(new String(text, ISO_8859_1));
        checkState(head.lookingAt(), "the definition of %s has no FOR EACH ROW", name);
        return context.logged(Arrays.copyOfRange(text, head.end(), text.length), table.schema());
    }
}
