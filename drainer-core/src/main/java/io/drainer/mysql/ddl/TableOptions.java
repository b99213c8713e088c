package io.drainer.mysql.ddl;

import com.google.common.base.Ascii;
import io.drainer.model.Entry;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds the options of a statement about a table that say how it is stored, or how it is to be changed. */
public final class TableOptions {
    /** The engines that come with MySQL and have neither transactions nor foreign keys. */
    private static final Set<String> PLAIN_ENGINES =
            Set.of("myisam", "memory", "heap", "csv", "archive", "blackhole", "federated", "merge", "mrg_myisam");

    /** The value of an option, in lower case. */
    public record Value(String text, Token token) {
        public boolean isPlainEngine() {
            return TableOptions.isPlainEngine(text);
        }
    }

    private TableOptions() {}

    public static boolean isPlainEngine(String name) {
        return PLAIN_ENGINES.contains(Ascii.toLowerCase(name));
    }

    public static Optional<Value> engine(Entry.Sql sql, Name table) {
        return values(sql, table, "ENGINE").stream().reduce((earlier, later) -> later);
    }

    /** The statement with ALGORITHM and LOCK left to the server; the same instance if it demands nothing of them. */
    public static Entry.Sql withAnyMethod(Entry.Sql sql, Name table) {
        SqlEditor editor = new SqlEditor(sql);
        for (String option : List.of("ALGORITHM", "LOCK")) {
            values(sql, table, option).stream()
                    .filter(value ->
                            Set.of("instant", "inplace", "none", "shared").contains(value.text))
                    .forEach(value -> editor.replace(List.of(value.token), "DEFAULT"));
        }
        return editor.result();
    }

    /** The words are not reserved, so a column may have one for its name. */
    private static List<Value> values(Entry.Sql sql, Name table, String option) {
        Cursor in = new Cursor(sql);
        List<Value> values = new ArrayList<>();
        while (!in.atEnd()) {
            boolean namesColumn = Set.of("ADD", "MODIFY", "CHANGE", "COLUMN", "ALTER", "DROP", "AFTER", "INDEX", "KEY")
                    .contains(in.keyword(in.previous()));
            Token token = in.next();
            if (in.depth() == 0
                    && !namesColumn
                    && token.start() > table.last().start()
                    && in.keyword(token).equals(option)) {
                in.accept("=");
                if (in.peek(0).isName() || in.peek(0).type() == Token.Type.STRING) {
                    values.add(new Value(Ascii.toLowerCase(in.optionValue()), in.previous()));
                }
            }
        }
        return values;
    }
}
