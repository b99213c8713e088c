package io.drainer.mysql.ddl;

import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Token;
import io.drainer.mysql.server.SqlText;
import java.util.List;

/** MySQL 8 ignores a REFERENCES clause in a column's definition, and MySQL 9 makes a foreign key of it. */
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
            var unused = keys.reference(clause, in);
            if (act) {
                String key =
                        (clause.inList() ? ", " : ", ADD ") + "FOREIGN KEY (" + SqlText.quote(clause.column()) + ")";
                editor.insertAfter(before, takePlace(in, editor) + key);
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
