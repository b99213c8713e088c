package io.drainer.mysql.ddl;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Token;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A character set that is named without a collation gets its default one, which differs from server to server. */
public final class DefaultCollations {
    private static final Pattern UTF8 = Pattern.compile("(?i)utf8(_\\w+)?");

    private final Map<String, String> defaults;
    private final SqlEditor editor;

    private DefaultCollations(Entry.Sql sql) {
        this.defaults = SessionCollations.defaults(sql);
        this.editor = new SqlEditor(sql);
    }

    /** The statement with the session's default after each such character set of a database, a table or a column. */
    public static Entry.Sql spelledOut(Entry.Sql sql) {
        DefaultCollations collations = new DefaultCollations(sql);
        if (DdlReader.read(sql) instanceof Ddl.Database database) {
            Cursor in = Cursor.from(
                    sql, database.spelling().stream().mapToInt(Token::end).max().orElse(0));
            collations.spellOut(in, in.rest());
        }
        for (TableClause clause : TableClause.of(sql)) {
            if (clause.kind() == TableClause.Kind.OPTIONS || (clause.column() != null && !clause.has("BINARY"))) {
                collations.spellOut(clause.statement(), clause.tokens());
            }
        }
        return collations.editor.result();
    }

    /**
     * MySQL 5.7 and MariaDB take DEFAULT for the name of a character set. A new table then inherits its database's, as if it
     * said nothing, and a database gets the server's. What an ALTER TABLE gets is known only when it is due.
     */
    static Entry.Sql withoutDefaultAsName(Entry.Sql sql) {
        Ddl ddl = DdlReader.read(sql);
        if (!(ddl instanceof Ddl.Database || ddl instanceof Ddl.CreateTable)) {
            return sql;
        }
        List<Token> words = ddl instanceof Ddl.Database
                ? Statements.tokens(sql)
                : requireNonNull(Iterables.getLast(TableClause.of(sql))).tokens();
        Cursor in = new Cursor(sql).over(words);
        while (!in.atEnd()) {
            int start = in.peek(0).start();
            in.accept("DEFAULT");
            if (in.acceptCharacterSet() && (in.accept("DEFAULT") || in.accept("=", "DEFAULT"))) {
                int end = in.previous().end();
                boolean collates = in.over(words).seek("COLLATE");
                String meant = ddl instanceof Ddl.Database && !collates
                        ? SessionCollations.name(sql, "collation_server")
                                .map(name -> "COLLATE " + name)
                                .orElse("")
                        : "";
                return new SqlEditor(sql)
                        .replace(
                                words.stream()
                                        .filter(word -> word.start() >= start && word.end() <= end)
                                        .toList(),
                                meant)
                        .result();
            } else if (in.peek(0).start() == start) {
                in.term();
            }
        }
        return sql;
    }

    /** For a MariaDB whose {@code old_mode} lacks UTF8_IS_UTF8MB3. Every other server takes utf8 for utf8mb3. */
    public static Entry.Sql withUtf8AsUtf8mb4(Entry.Sql sql) {
        SqlEditor editor = new SqlEditor(sql);
        for (Cursor in = new Cursor(sql); !in.atEnd(); ) {
            if (in.acceptCharacterSet() || in.acceptAny("COLLATE", "USING")) {
                in.accept("=");
                Matcher name = UTF8.matcher(in.peek(0).unquoted());
                if (name.matches()) {
                    editor.replace(List.of(in.next()), "utf8mb4" + Strings.nullToEmpty(name.group(1)));
                }
            } else {
                in.next();
            }
        }
        return editor.result();
    }

    private void spellOut(Cursor statement, List<Token> tokens) {
        Cursor stated = statement.over(tokens);
        boolean collates = stated.find("COLLATE");
        stated.accept("=");
        if (collates && !stated.sees("DEFAULT")) {
            return;
        }
        Map<Token, String> found = characterSets(statement.over(tokens));
        found.forEach((end, characterSet) -> {
            String collation = defaults.get(characterSet.equals("utf8") ? "utf8mb3" : characterSet);
            if (collation != null && !collates) {
                editor.insertAfter(end, "COLLATE " + collation);
            } else if (collation != null && found.size() == 1) {
                editor.replace(List.of(stated.peek(0)), collation);
            }
        });
    }

    /** The character sets that these tokens give outside parentheses, each by the token that a COLLATE would follow. */
    private static Map<Token, String> characterSets(Cursor in) {
        if (in.acceptAny("NATIONAL", "NCHAR", "NVARCHAR")) {
            in.skipAll("CHAR", "CHARACTER", "VARCHAR", "VARYING");
            in.skipParentheses();
            return Map.of(in.previous(), "utf8mb3");
        }
        Map<Token, String> found = new LinkedHashMap<>();
        while (!in.atEnd()) {
            if (in.acceptCharacterSet()) {
                in.accept("=");
                Token name = in.next();
                found.put(name, Ascii.toLowerCase(name.unquoted()));
            } else {
                in.term();
            }
        }
        return found;
    }
}
