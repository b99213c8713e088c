package io.drainer.mysql.cutover;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.Mention;
import io.drainer.model.statement.Name;
import io.drainer.mysql.ddl.BodyReader;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.server.SqlText;
import java.util.Set;
import java.util.regex.Pattern;

/** Gives the tables and routines in a trigger's body their downstream names. */
final class RoutedBody {
    private RoutedBody() {}

    /**
     * The body, in its own character set.
     *
     * @param tables the upstream's, which tell an unqualified table from a variable
     * @throws DrainerException if it cannot be rewritten safely
     */
    static byte[] of(Trigger trigger, Entry.Sql body, Filter filter, Set<TableName> tables) {
        String home = trigger.table().schema();
        String newHome = filter.route(trigger.table()).schema();

        SqlEditor editor = new SqlEditor(body);
        Multiset<String> renamed = HashMultiset.create();
        for (Mention mention : BodyReader.mentions(body)) {
            Name name = mention.name();
            TableName source = name.isQualified()
                    ? name.value()
                    : new TableName(home, name.value().table());
            TableName target = mention.role() == Mention.Role.ROUTINE
                    ? new TableName(filter.routeDatabase(source.schema()), source.table())
                    : filter.route(source);
            boolean resolves = target.equals(name.isQualified() ? source : new TableName(newHome, source.table()));
            if (!resolves && (name.isQualified() || tables.contains(source))) {
                editor.replace(name.tokens(), SqlText.quote(target));
                if (!target.table().equals(source.table())) {
                    renamed.add(source.table());
                }
            }
        }
        renamed.forEachEntry((table, replaced) -> requireAllReplaced(body, table, replaced));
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
