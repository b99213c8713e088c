package io.drainer.mysql.ddl;

import io.drainer.model.Entry;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.Token;
import io.drainer.mysql.server.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The forms of REFERENCES on which MySQL 8 and 9 disagree. In a column's definition, 8 ignores the clause and 9 makes a
 * foreign key of it. Only 9 lets it leave out the parent's columns.
 */
public final class ForeignKeyClauses {
    private static final Set<String> RULE_WORDS = Set.of(
            "MATCH",
            "FULL",
            "PARTIAL",
            "SIMPLE",
            "ON",
            "DELETE",
            "UPDATE",
            "RESTRICT",
            "CASCADE",
            "SET",
            "NULL",
            "DEFAULT",
            "NO",
            "ACTION");

    private ForeignKeyClauses() {}

    /** Whether an ALTER TABLE drops a foreign key, or a constraint that may be one. */
    public static boolean mayDropOne(Entry.Sql sql) {
        Cursor in = new Cursor(sql);
        while (!in.atEnd() && !in.sees("DROP", "FOREIGN") && !in.sees("DROP", "CONSTRAINT")) {
            in.next();
        }
        return !in.atEnd();
    }

    /** The statement with a FOREIGN KEY in place of each column's REFERENCES if those {@code act}, and otherwise with none. */
    public static Entry.Sql withoutInline(Entry.Sql sql, Name table, boolean act) {
        Cursor in = new Cursor(sql);
        SqlEditor editor = new SqlEditor(sql);
        // A column is defined outside all parentheses, after ADD, or else in a list. Null stands for a FOREIGN KEY.
        Token[] columnAtDepth = new Token[2];
        while (!in.atEnd()) {
            int depth = in.depth();
            Token before = in.previous();
            if (depth == 0 || depth == 1) {
                if (before.equals(table.last()) || Set.of("(", ",").contains(in.keyword(before))) {
                    in.skipAll("ADD", "COLUMN");
                    columnAtDepth[depth] = in.peek(0);
                }
                if (in.sees("FOREIGN")) {
                    columnAtDepth[depth] = null;
                } else if (in.sees("REFERENCES") && columnAtDepth[depth] != null) {
                    List<Token> clause = clause(in);
                    if (act) {
                        String key = "FOREIGN KEY (" + SqlText.quote(in.identifier(columnAtDepth[depth])) + ")";
                        editor.insertAfter(before, takePlace(in, editor) + (depth == 0 ? ", ADD " : ", ") + key);
                    } else {
                        editor.replace(clause, "");
                    }
                    continue;
                }
            }
            in.next();
        }
        return editor.result();
    }

    private static List<Token> clause(Cursor in) {
        int depth = in.depth();
        List<Token> tokens = new ArrayList<>(List.of(in.next(), in.next()));
        if (in.sees(".")) {
            tokens.addAll(List.of(in.next(), in.next()));
        }
        while (!in.atEnd() && (in.depth() > depth || in.sees("(") || RULE_WORDS.contains(in.keyword()))) {
            tokens.add(in.next());
        }
        return tokens;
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

    /** Those of the statement's parents that have no list of columns after them, and so mean their primary key. */
    public static List<Name> withoutColumns(Entry.Sql sql, List<Name> parents) {
        Cursor in = new Cursor(sql);
        List<Name> bare = new ArrayList<>();
        for (Name parent : parents) {
            while (!in.previous().equals(parent.last())) {
                in.next();
            }
            if (!in.sees("(")) {
                bare.add(parent);
            }
        }
        return bare;
    }
}
