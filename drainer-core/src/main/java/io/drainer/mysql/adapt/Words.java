package io.drainer.mysql.adapt;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.drainer.model.Entry;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.Cursor;
import io.drainer.mysql.ddl.TableClause;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Searches and prints lists of tokens. */
final class Words {
    private static final Token NONE = new Token(Token.Type.END, 0, 0);
    private static final Pattern DOLLAR_QUOTE = Pattern.compile("\\$\\w*\\$.*");

    private Words() {}

    /** A statement's tokens, up to a body in another language than SQL, which could not be cut into any. */
    static List<Token> upToForeignCode(Entry.Sql sql) {
        List<Token> tokens = new ArrayList<>();
        for (Cursor in = new Cursor(sql); !in.atEnd(); tokens.add(in.next())) {
            if (in.previous().is("AS")
                    && DOLLAR_QUOTE.matcher(in.peek(0).text()).matches()) {
                break;
            }
        }
        return tokens;
    }

    static List<Token> of(TableClause clause) {
        return ImmutableList.copyOf(Iterables.concat(clause.head(), clause.tokens()));
    }

    /** Beyond either end there is a token that is no word. */
    static Token at(List<Token> tokens, int index) {
        return index >= 0 && index < tokens.size() ? tokens.get(index) : NONE;
    }

    static <T> T last(List<T> items) {
        return items.get(items.size() - 1);
    }

    /** Whether these keywords stand here. A star stands for any token. */
    static boolean match(List<Token> tokens, int start, String... phrase) {
        return start >= 0
                && start + phrase.length <= tokens.size()
                && IntStream.range(0, phrase.length)
                        .allMatch(at ->
                                phrase[at].equals("*") || tokens.get(start + at).is(phrase[at]));
    }

    /** The tokens of the phrase where it first stands outside parentheses; none if it does not. */
    static List<Token> find(List<Token> tokens, String... phrase) {
        for (int at = 0; at < tokens.size(); at = endOfTerm(tokens, at)) {
            if (match(tokens, at, phrase)) {
                return tokens.subList(at, at + phrase.length);
            }
        }
        return List.of();
    }

    /** The tokens of an option, with its equals sign and its value; none if it is not there. */
    static List<Token> option(List<Token> tokens, String name) {
        List<Token> withSign = find(tokens, name, "=", "*");
        return withSign.isEmpty() ? find(tokens, name, "*") : withSign;
    }

    /** The index after one token, or after a whole group in parentheses. */
    static int endOfTerm(List<Token> tokens, int start) {
        int depth = 0;
        int at = start;
        do {
            Token token = at(tokens, at++);
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
        } while (depth > 0 && at < tokens.size());
        return at;
    }

    /** Without the parentheses that enclose all of it. */
    static List<Token> unwrapped(List<Token> expression) {
        return at(expression, 0).is("(") && endOfTerm(expression, 0) == expression.size()
                ? unwrapped(expression.subList(1, expression.size() - 1))
                : expression;
    }

    /** With a space wherever there was anything between two of them. */
    static String text(List<Token> tokens) {
        StringBuilder text = new StringBuilder();
        for (int at = 0; at < tokens.size(); at++) {
            if (at > 0 && tokens.get(at - 1).end() != tokens.get(at).start()) {
                text.append(' ');
            }
            text.append(tokens.get(at).text());
        }
        return text.toString();
    }

    /** The names of columns, indexes and constraints are the same in any letter case. */
    static String fold(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
