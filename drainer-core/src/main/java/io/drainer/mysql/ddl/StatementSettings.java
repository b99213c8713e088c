package io.drainer.mysql.ddl;

import com.google.common.base.Ascii;
import io.drainer.model.Entry;
import io.drainer.model.statement.Note;
import io.drainer.model.statement.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** MariaDB's {@code SET STATEMENT name = value FOR}, which it logs with the statement that follows. */
public final class StatementSettings {
    public static final String DEFAULT_ENGINE = "default_storage_engine";
    /** These give DDL its meaning, and are not logged beside it. The others are, or only say how the upstream was to work. */
    private static final Set<String> UNLOGGED =
            Set.of(DEFAULT_ENGINE, "div_precision_increment", "default_week_format");

    private StatementSettings() {}

    /**
     * The statement that follows, with what the prefix has set among its settings.
     *
     * @param usualModes the upstream's {@code sql_mode}. The text is read before the prefix takes effect, so under the
     *     session's modes, and if the prefix sets others then only those are logged.
     */
    public static Entry.Sql absorbed(Entry.Sql sql, String usualModes) {
        Cursor in = new Cursor(sql);
        Entry.Sql result = sql;
        while (in.accept("SET", "STATEMENT")) {
            do {
                String name = Ascii.toLowerCase(in.identifier(in.next()));
                in.skipAll(":", "=");
                List<Token> value = new ArrayList<>();
                while (!in.atEnd() && !in.sees(",") && !in.sees("FOR")) {
                    value.addAll(in.term());
                }
                if (name.equals(SqlMode.VARIABLE)) {
                    result = Note.MODES_ASSUMED.on(SqlMode.withGrammarOf(result, usualModes), "");
                } else if (UNLOGGED.contains(name) && !isDefault(value)) {
                    result = result.withSetting(name, constant(in, name, value));
                }
            } while (in.accept(","));
            in.expect("FOR");
        }
        return in.previous().type() == Token.Type.END
                ? sql
                : new SqlEditor(result).replace(0, in.peek(0).start(), "").result();
    }

    private static boolean isDefault(List<Token> value) {
        return value.size() == 1 && value.get(0).is("DEFAULT");
    }

    private static String constant(Cursor in, String name, List<Token> value) {
        if (value.size() != 1 || !value.get(0).unquoted().matches("\\w+")) {
            throw in.unreadable("it sets " + name + " to an expression");
        }
        return value.get(0).unquoted();
    }
}
