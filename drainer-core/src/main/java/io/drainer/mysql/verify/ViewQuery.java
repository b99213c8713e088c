package io.drainer.mysql.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.statement.Token;
import io.drainer.model.table.CaseRule;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.spi.verify.Renaming;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Rewrites a query, as the server prints it, into a text that is the same on a correct replica. Names become the
 * downstream's, and what versions of MySQL print in two ways is put in one.
 */
final class ViewQuery {
    private final List<Token> query;
    private final String home;
    private final Renaming names;

    /** The text of each token in the result. */
    private final String[] result;

    /** For each opening parenthesis, the place of the one that closes it. */
    private final int[] closing;

    /** For each token, the place of the parenthesis that it stands in, or -1. */
    private final int[] enclosing;

    private ViewQuery(List<Token> query, String home, Renaming names) {
        this.query = query;
        this.home = home;
        this.names = names;
        result = new String[query.size()];
        closing = new int[query.size()];
        enclosing = new int[query.size()];
        Deque<Integer> open = new ArrayDeque<>(List.of(-1));
        for (int at = 0; at < query.size(); at++) {
            result[at] = isName(at) ? SqlText.quote(names.aliases().fold(name(at))) : spelling(at);
            enclosing[at] = open.element();
            if (is(at, "(")) {
                open.push(at);
            } else if (is(at, ")") && open.size() > 1) {
                closing[open.pop()] = at;
            }
        }
    }

    /**
     * Reads a view. Its definer and SQL SECURITY are left out, since a downstream may refuse to keep them.
     *
     * <p>SHOW CREATE VIEW parses the stored query and prints it anew under our settings. So it is the same for a view and
     * for its copy, whatever session made either. The text in information_schema is not, and it also lacks the list of
     * columns, introducers, and every character beyond utf8mb3.
     */
    static String read(Catalog catalog, TableName view, Renaming names, boolean alike) {
        // The server cannot print a view that has JSON_TABLE and has lost one of its tables.
        List<Token> query = ServerError.unless(ServerError.NOT_SUPPORTED, () -> catalog.showCreateView(view))
                .map(create -> afterName(Statements.tokens(create)))
                .orElseGet(() -> lex(catalog.storedView(view).orElse("").getBytes(UTF_8)));
        return canonical(query, view.schema(), names, alike);
    }

    /** What follows {@code CREATE ... VIEW database.name}. */
    private static List<Token> afterName(List<Token> create) {
        int at = 0;
        while (!create.get(at).is("VIEW")) {
            at++;
        }
        return create.subList(at + (create.get(at + 2).is(".") ? 4 : 2), create.size());
    }

    /**
     * @param home the view's database
     * @param alike whether both sides put the same conversions into a query
     */
    static String canonical(List<Token> query, String home, Renaming names, boolean alike) {
        ViewQuery view = new ViewQuery(query, home, names);
        view.rename();
        view.unifyVersions(alike);
        return view.toString();
    }

    /** For a line of a table's definition, which keeps its names and its spaces. */
    static String unifyExpressions(String line, boolean alike) {
        byte[] text = line.getBytes(UTF_8);
        List<Token> tokens = lex(text);
        ViewQuery expressions = new ViewQuery(tokens, "", new Renaming(name -> name, name -> name, CaseRule.SENSITIVE));
        expressions.unifyVersions(alike);

        StringBuilder unified = new StringBuilder();
        int copied = 0;
        for (int at = 0; at < tokens.size(); at++) {
            Token token = tokens.get(at);
            if (!expressions.result[at].isEmpty() || expressions.is(at, "convert")) {
                unified.append(new String(text, copied, token.start() - copied, UTF_8))
                        .append(expressions.result[at]);
            }
            copied = token.end();
        }
        return unified + new String(text, copied, text.length - copied, UTF_8);
    }

    static List<Token> lex(byte[] utf8) {
        return Statements.tokens(new Entry.Sql(new Value.Bytes(utf8), "", Map.of()));
    }

    private void unifyVersions(boolean alike) {
        for (int at = 0; at < query.size(); at++) {
            if (is(at, "exists") && is(at + 1, "(")) {
                unifyExists(at);
            } else if (!alike && is(at, "convert") && is(at + 1, "(")) {
                dropConversion(at);
            }
        }
    }

    /** Versions differ in which of its two names they give to utf8mb3. */
    private String spelling(int at) {
        String text = query.get(at).text();
        return query.get(at).type() == Token.Type.WORD ? text.replaceFirst("^(_?utf8)(?=$|_)", "$1mb3") : text;
    }

    private void rename() {
        SetMultimap<String, String> databasesOf = HashMultimap.create();
        List<Integer> columns = new ArrayList<>();
        for (int at = 0; at < query.size(); at++) {
            if (!isName(at) || is(at - 1, ".")) {
                continue;
            }
            int parts = !is(at + 1, ".") ? 1 : is(at + 3, ".") ? 3 : 2;
            int next = at + 2 * parts - 1;
            if (parts == 3) {
                columns.add(at);
            } else if (is(next, "(") && !followsSpace(next)) {
                String database = names.database().apply(parts == 1 ? home : name(at));
                replace(
                        at,
                        next,
                        SqlText.quote(new TableName(database, names.aliases().fold(name(next - 1)))));
            } else if (parts == 2 && beginsTable(at)) {
                TableName table = names.table().apply(new TableName(name(at), name(at + 2)));
                // A table that a route renames keeps its old name as an alias, so every table is given its alias here.
                String alias = names.aliases().fold(name(isName(next) ? next : at + 2));
                replace(
                        at,
                        isName(next) ? next + 1 : next,
                        SqlText.quote(table)
                                + (alias.equals(names.aliases().fold(table.table()))
                                        ? ""
                                        : " " + SqlText.quote(alias)));
                databasesOf.put(alias, table.schema());
            }
        }
        for (int at : columns) {
            // The server prints a column's database or not, according to whether its table has an alias.
            TableName table = new TableName(name(at), name(at + 2));
            boolean needed =
                    databasesOf.get(names.aliases().fold(table.table())).size() > 1;
            replace(
                    at,
                    at + 2,
                    needed ? SqlText.quote(names.table().apply(table).schema()) + "." : "");
        }
    }

    private boolean beginsTable(int name) {
        int before = name - 1;
        while (is(before, "(")) {
            before--;
        }
        int function = before < 0 ? -1 : enclosing[before] - 1;
        return is(before, "join")
                || (is(before, "straight_join") && !is(before - 1, "select"))
                || (is(before, "from") && Stream.of("extract", "trim").noneMatch(word -> is(function, word)));
    }

    /** EXISTS is never NULL, so its truth tests come to two, which MySQL 8 and 9 print in several ways. */
    private void unifyExists(int at) {
        int end = closing[at + 1];
        if (is(at - 2, "(") && is(at - 1, "not") && closing[at - 2] == end + 1) {
            replace(at - 2, at, "");
            result[end + 1] = "is false";
        } else if (is(end + 1, "is")) {
            boolean negated = is(end + 2, "not");
            int value = negated ? end + 3 : end + 2;
            if (is(value, "true") || is(value, "false")) {
                replace(end + 1, value + 1, negated == is(value, "true") ? "is false" : "");
            }
        }
    }

    /** Where an operator's operands differ in character set, MySQL 8 prints the conversion that it adds, and MySQL 9 does not. */
    private void dropConversion(int at) {
        int end = closing[at + 1];
        if (enclosing[at] >= 0 && is(end - 2, "using") && !is(end + 1, "AS")) {
            replace(at, at + 2, "");
            replace(end - 2, end + 1, "");
        }
    }

    private void replace(int from, int to, String text) {
        for (int at = from; at < to; at++) {
            result[at] = at == from ? text : "";
        }
    }

    private boolean is(int at, String keyword) {
        return at >= 0 && at < query.size() && query.get(at).is(keyword);
    }

    private boolean isName(int at) {
        return at < query.size() && query.get(at).type() == Token.Type.QUOTED_NAME;
    }

    private String name(int at) {
        return query.get(at).unquoted();
    }

    private boolean followsSpace(int at) {
        return query.get(at - 1).end() < query.get(at).start();
    }

    /** With spaces by a rule of our own, so that what was left out leaves no trace. */
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        for (String word : result) {
            if (!word.isEmpty()) {
                char last = text.isEmpty() ? '(' : text.charAt(text.length() - 1);
                boolean operator = "<=>|!".indexOf(last) >= 0 && "<=>|".contains(word);
                boolean joins = operator || "(.".indexOf(last) >= 0 || "),.".contains(word);
                text.append(joins ? "" : " ").append(word);
            }
        }
        return text.toString();
    }
}
