package io.drainer.mysql.cutover;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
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
    static List<Trigger> readAll(Session upstream) {
        return upstream.list(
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
    Entry.Sql readBody(Session upstream) {
        upstream.execute("SET character_set_results = binary");
        byte[] text = upstream.list(
                        "SHOW CREATE TRIGGER " + SqlText.quote(new TableName(table.schema(), name)),
                        row -> row.getBytes(3))
                .get(0);
        upstream.execute("SET character_set_results = utf8mb4");
        // The server writes the head itself, with its names between backticks or, under ANSI_QUOTES, quotation marks.
        Matcher head = Pattern.compile("(?:`[^`]*+`|\"[^\"]*+\"|[^`\"])*? FOR EACH ROW ")
                .matcher(new String(text, ISO_8859_1));
        checkState(head.lookingAt(), "the definition of %s has no FOR EACH ROW", name);
        return context.logged(Arrays.copyOfRange(text, head.end(), text.length), table.schema());
    }
}
