package io.drainer.mysql.cutover;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Bytes;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.Mention;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.Note;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.BodyReader;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.Catalog;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A trigger of the upstream.
 *
 * @param firing such as "BEFORE INSERT"
 */
record Trigger(TableName table, String name, String firing, CreationContext context) {
    /** Those of one table and kind are in the order in which they fire. */
    static List<Trigger> readAll(Session upstream, Catalog catalog) {
        return upstream.list(
                """
                SELECT event_object_schema, event_object_table, trigger_name, CONCAT(action_timing, ' ', event_manipulation),
                    %s
                FROM information_schema.triggers ORDER BY 1, 2, 4, action_order""".formatted(CreationContext.fields("trigger_schema")),
                row -> new Trigger(
                        new TableName(row.getString(1), row.getString(2)),
                        row.getString(3),
                        row.getString(4),
                        CreationContext.read(row, catalog)));
    }

    /**
     * What SHOW CREATE TRIGGER says and information_schema does not, whose body has lost escapes and introducers.
     *
     * @param firing with the columns that a trigger of MariaDB may be limited to
     * @param body as its author sent it
     */
    record Original(String firing, Entry.Sql body) {}

    Original readOriginal(Catalog upstream, Flavour flavour) {
        byte[] text = upstream.showCreate(
                "TRIGGER " + SqlText.quote(new TableName(table.schema(), name)), row -> row.getBytes(3));
        if (!flavour.has(Trait.DATA_DICTIONARY)) {
            return withAuthorsHead(Note.WRITER.on(context.logged(text, table.schema()), flavour.version()));
        }
        // The server writes the head itself, with its names between backticks or, under ANSI_QUOTES, quotation marks.
        Matcher head = Pattern.compile("(?:`[^`]*+`|\"[^\"]*+\"|[^`\"])*? FOR EACH ROW ")
                .matcher(new String(text, ISO_8859_1));
        checkState(head.lookingAt(), "the definition of %s has no FOR EACH ROW", name);
        return new Original(firing, context.logged(Arrays.copyOfRange(text, head.end(), text.length), table.schema()));
    }

    /** MySQL 5.7 and MariaDB keep the whole statement as it was typed, but for FOLLOWS and PRECEDES. ON and EACH are reserved. */
    private Original withAuthorsHead(Entry.Sql whole) {
        List<Token> tokens = Statements.tokens(whole);
        int on = Iterables.indexOf(tokens, token -> token.is("ON"));
        int each = Iterables.indexOf(tokens, token -> token.is("EACH"));
        checkState(on > 0 && each > on, "the definition of %s has no FOR EACH ROW", name);
        int event = Iterables.indexOf(tokens, token -> token.isAny("INSERT", "UPDATE", "DELETE"));
        byte[] text = whole.text().bytes();
        return new Original(
                tokens.subList(event - 1, on).stream().map(Token::text).collect(Collectors.joining(" ")),
                new Entry.Sql(
                        new Value.Bytes(
                                Arrays.copyOfRange(text, tokens.get(each + 2).start(), text.length)),
                        whole.database(),
                        whole.session()));
    }

    /**
     * The CREATE TRIGGER for the downstream, in the body's own character set.
     *
     * @param tables the upstream's, which tell an unqualified table from a variable
     * @throws DrainerException if it cannot be rewritten safely
     */
    Entry.Sql routedCreation(Original original, Filter filter, Set<TableName> tables) {
        TableName target = filter.route(table);
        byte[] routed = routedBody(original.body(), filter, tables, target.schema());
        String head = "CREATE DEFINER = %s TRIGGER %s %s ON %s FOR EACH ROW "
                .formatted(context.definer(), SqlText.quote(name), original.firing(), SqlText.quote(target.table()));
        return context.logged(Bytes.concat(context.encode(head), routed), target.schema());
    }

    /** Gives the tables and routines in the body their downstream names. */
    private byte[] routedBody(Entry.Sql body, Filter filter, Set<TableName> tables, String newHome) {

        SqlEditor editor = new SqlEditor(body);
        Multiset<String> renamed = HashMultiset.create();
        for (Mention mention : BodyReader.mentions(body)) {
            Name named = mention.name();
            TableName source = named.isQualified()
                    ? named.value()
                    : new TableName(table.schema(), named.value().table());
            TableName target = mention.role() == Mention.Role.ROUTINE
                    ? new TableName(filter.routeDatabase(source.schema()), source.table())
                    : filter.route(source);
            boolean resolves = target.equals(named.isQualified() ? source : new TableName(newHome, source.table()));
            if (!resolves && (named.isQualified() || tables.contains(source))) {
                editor.replace(named.tokens(), SqlText.quote(target));
                if (!target.table().equals(source.table())) {
                    renamed.add(source.table());
                }
            }
        }
        renamed.forEachEntry((old, replaced) -> requireAllReplaced(body, old, replaced));
        return editor.result().text().bytes();
    }

    /** Anywhere else the old name may qualify a column, and a write has no alias that could keep it valid. */
    private static void requireAllReplaced(Entry.Sql body, String table, int replaced) {
        Pattern word = Pattern.compile("(?iU)(?<![\\w$])" + Pattern.quote(table) + "(?![\\w$])");
        if (word.matcher(Statements.text(body)).results().count() != replaced) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "a route renames the table %s, and the body also uses that name where it cannot be rewritten safely"
                            .formatted(table),
                    "create the trigger by hand");
        }
    }
}
