package io.drainer.mysql.ddl;

import com.google.common.collect.Iterables;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.Token;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What CREATE TABLE or ALTER TABLE says about one column, or about the table itself. A key passes for a column that is
 * named by its first word, which does no harm, since it has neither a default nor a character set.
 *
 * @param column null for the table's options
 * @param formerly the column's name before a MODIFY or CHANGE
 * @param items what follows the name. Each is one lexeme, or a whole group in parentheses.
 */
public record TableClause(@Nullable String column, @Nullable String formerly, List<List<Lexeme>> items) {
    private static final Pattern TIME = Pattern.compile(
            "(\\d{4})\\p{Punct}?(\\d\\d?)\\p{Punct}?(\\d\\d?)(?:[ T]?(\\d\\d?):?(\\d\\d?)(?::?(\\d\\d?)(?:\\.\\d*)?)?)?");

    /** The value after DEFAULT: its tokens, and its text without quotation marks. */
    public record Default(List<Token> tokens, String text) {}

    /** None for any other statement. The table's options are the last, all in one. */
    public static List<TableClause> of(Entry.Sql sql) {
        Ddl ddl = DdlReader.head(sql);
        Name table = ddl instanceof Ddl.CreateTable create
                ? create.table()
                : ddl instanceof Ddl.ChangeTable change ? change.table() : null;
        if (table == null) {
            return List.of();
        }
        List<List<Lexeme>> items = items(Lexeme.of(sql).stream()
                .filter(lexeme -> lexeme.token().start() > table.last().start())
                .toList());
        List<TableClause> clauses = new ArrayList<>();
        List<List<Lexeme>> options = new ArrayList<>();
        if (ddl instanceof Ddl.CreateTable && is(items, 0, "(")) {
            addColumns(items.get(0), clauses);
            options.addAll(items.subList(1, items.size()));
        } else {
            for (List<List<Lexeme>> part : betweenCommas(items)) {
                int name = skip(part, 1, "COLUMN", "IF", "NOT", "EXISTS");
                if (name >= part.size()
                        || Stream.of("ADD", "MODIFY", "CHANGE", "ALTER").noneMatch(verb -> is(part, 0, verb))) {
                    options.addAll(part);
                } else if (is(part, name, "(")) {
                    addColumns(part.get(name), clauses);
                } else {
                    boolean renames = is(part, 0, "CHANGE") && name + 1 < part.size();
                    String formerly = renames || is(part, 0, "MODIFY")
                            ? part.get(name).get(0).unquoted()
                            : null;
                    clauses.add(column(part, renames ? name + 1 : name, formerly));
                }
            }
        }
        clauses.add(new TableClause(null, null, options));
        return clauses;
    }

    private static void addColumns(List<Lexeme> group, List<TableClause> clauses) {
        for (List<List<Lexeme>> part : betweenCommas(items(group.subList(1, Math.max(1, group.size() - 1))))) {
            if (!part.isEmpty()) {
                clauses.add(column(part, 0, null));
            }
        }
    }

    private static TableClause column(List<List<Lexeme>> part, int name, @Nullable String formerly) {
        return new TableClause(part.get(name).get(0).unquoted(), formerly, part.subList(name + 1, part.size()));
    }

    private static List<List<Lexeme>> items(List<Lexeme> lexemes) {
        List<List<Lexeme>> items = new ArrayList<>();
        int depth = 0;
        for (Lexeme lexeme : lexemes) {
            if (depth <= 0) {
                items.add(new ArrayList<>());
            }
            items.get(items.size() - 1).add(lexeme);
            depth += lexeme.is("(") ? 1 : lexeme.is(")") ? -1 : 0;
        }
        return items;
    }

    private static List<List<List<Lexeme>>> betweenCommas(List<List<Lexeme>> items) {
        List<List<List<Lexeme>>> parts = new ArrayList<>();
        int start = 0;
        for (int at = 0; at <= items.size(); at++) {
            if (at == items.size() || is(items, at, ",")) {
                parts.add(items.subList(start, at));
                start = at + 1;
            }
        }
        return parts;
    }

    private static boolean is(List<List<Lexeme>> items, int at, String keyword) {
        return at < items.size() && items.get(at).get(0).is(keyword);
    }

    private static int skip(List<List<Lexeme>> items, int from, String... keywords) {
        int at = from;
        for (String keyword : keywords) {
            at += is(items, at, keyword) ? 1 : 0;
        }
        return at;
    }

    private int indexOf(String keyword) {
        return Iterables.indexOf(items, item -> item.get(0).is(keyword));
    }

    public boolean setsDefault() {
        return is(items, 0, "SET") && is(items, 1, "DEFAULT");
    }

    public boolean declaresTimestamp() {
        return is(items, 0, "TIMESTAMP");
    }

    /** The name of a character set that it gives, if it leaves the collation to the server. */
    public Optional<Lexeme> bareCharacterSet() {
        for (int at = 0; at < items.size() && indexOf("COLLATE") < 0 && indexOf("BINARY") < 0; at++) {
            boolean twoWords = (is(items, at, "CHARACTER") || is(items, at, "CHAR")) && is(items, at + 1, "SET");
            if (twoWords || is(items, at, "CHARSET")) {
                int name = skip(items, at + 1, "SET", "=");
                return name < items.size() ? Optional.of(items.get(name).get(0)) : Optional.empty();
            }
        }
        return Optional.empty();
    }

    public Optional<Default> defaultValue() {
        int start = indexOf("DEFAULT") + 1;
        if (start == 0 || start == items.size()) {
            return Optional.empty();
        }
        boolean introduced =
                is(items, start, "TIMESTAMP") || items.get(start).get(0).text().startsWith("_");
        int end = Math.min(items.size(), start + (introduced ? 2 : 1));
        // A number with a fraction is three tokens.
        end = is(items, end, ".") ? Math.min(items.size(), end + 2) : end;
        List<Lexeme> value =
                items.subList(start, end).stream().flatMap(List::stream).toList();
        String text = value.stream()
                .filter(lexeme -> lexeme.type() == Token.Type.STRING)
                .findFirst()
                .orElse(value.get(0))
                .unquoted();
        return Optional.of(new Default(value.stream().map(Lexeme::token).toList(), text));
    }

    /** A date and time without a zone, to the second. Empty for any other text, a zero date included. */
    public static Optional<LocalDateTime> time(String text) {
        Matcher time = TIME.matcher(text.strip());
        if (!time.matches()) {
            return Optional.empty();
        }
        int[] parts = IntStream.rangeClosed(1, 6)
                .map(group -> time.group(group) == null ? 0 : Integer.parseInt(time.group(group)))
                .toArray();
        try {
            return Optional.of(LocalDateTime.of(parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]));
        } catch (DateTimeException zeroDate) {
            return Optional.empty();
        }
    }
}
