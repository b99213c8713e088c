package io.drainer.mysql.ddl;

import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Token;
import io.drainer.mysql.server.SqlText;
import java.util.List;

/** MySQL 8 ignores a REFERENCES clause in a column's definition, and MySQL 9 and MariaDB make a foreign key of it. */
public final class InlineReferences {
    private InlineReferences() {}

    /** The statement with a FOREIGN KEY in place of each such clause if those {@code act}, and otherwise with none. */
    public static Entry.Sql resolved(Entry.Sql sql, boolean act) {
        if (!(DdlReader.read(sql) instanceof Ddl.OfTable ddl)) {
            return sql;
        }
        SqlEditor editor = new SqlEditor(sql);
        KeyClauses keys = new KeyClauses(ddl.table(), ClauseReader.read(sql, ddl));
        for (TableClause clause : keys.clauses()) {
            Cursor in = clause.words();
            if (clause.column() == null || !in.seek("REFERENCES")) {
                continue;
            }
            Token before = in.previous();
            // MariaDB lets CONSTRAINT and a name stand before it.
            Cursor named = clause.words();
            boolean isNamed = named.seek("CONSTRAINT")
                    && (named.peek(1).is("REFERENCES") || named.peek(2).is("REFERENCES"));
            var unused = keys.reference(clause, in);
            if (act) {
                String separator = takePlace(in, editor) + (clause.inList() ? "," : ", ADD");
                String key = "FOREIGN KEY (" + SqlText.quote(clause.column()) + ")";
                if (isNamed) {
                    editor.insertAfter(named.previous(), separator).insertAfter(before, key);
                } else {
                    editor.insertAfter(before, separator + " " + key);
                }
            } else {
                int end = in.previous().end();
                editor.replace(
                        clause.tokens().stream()
                                .filter(token -> token.end() > before.end() && token.end() <= end)
                                .toList(),
                        "");
            }
        }
        return editor.result();
    }

    /** Removes the FIRST or AFTER that follows the clause, and returns it, since it has to stay with the column. */
    private static String takePlace(Cursor in, SqlEditor editor) {
        if (in.sees("FIRST")) {
            editor.replace(List.of(in.next()), "");
            return "FIRST";
        }
        if (in.sees("AFTER")) {
            editor.replace(List.of(in.next(), in.next()), "");
            return "AFTER " + SqlText.quote(in.identifier(in.previous()));
        }
        return "";
    }
}
