package io.drainer.mysql.verify;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import io.drainer.model.statement.Token;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.ExactMembers;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A word of printed SQL, or all that stands in a pair of parentheses. A word has one spelling: keywords are in lower case,
 * a string has no introducer and one set of escapes, and a number, an operator or a qualified name is one word.
 * A CASE is read as if it were a call, with all up to its END in parentheses.
 */
record Phrase(String word, List<Phrase> parts) {
    private static final String GROUP = "(";
    private static final Set<String> OPERATORS = Set.of("<=", ">=", "<>", "<=>", "<<", ">>");
    private static final CharMatcher PLAIN = CharMatcher.inRange(' ', '~').and(CharMatcher.noneOf("?\\"));
    private static final Pattern BEFORE_EXPONENT = Pattern.compile("[\\d.]+e[-+]?");
    private static final Pattern ESCAPE = Pattern.compile("''|\\\\(.)", Pattern.DOTALL);

    static Phrase of(String word) {
        return new Phrase(word, List.of());
    }

    static Phrase group(List<Phrase> parts) {
        return new Phrase(GROUP, List.copyOf(parts));
    }

    static List<Phrase> read(List<Token> tokens) {
        List<String> words = new ArrayList<>();
        for (Token token : tokens) {
            String word = spelling(token);
            String last = words.isEmpty() ? "" : words.get(words.size() - 1);
            if (last.startsWith("_") && (word.endsWith("'") || word.equals("x"))) {
                words.set(words.size() - 1, word);
            } else if (continues(last, word)) {
                words.set(words.size() - 1, last + (last.equals("x") ? Ascii.toLowerCase(word) : word));
            } else {
                words.add(word);
            }
        }
        return nest(words.iterator(), "");
    }

    private static boolean continues(String last, String word) {
        return last.endsWith(".")
                || (word.equals(".") && (last.endsWith("`") || last.matches("\\d+")))
                || (word.startsWith("'") && (last.equals("x") || last.equals("b")))
                || BEFORE_EXPONENT.matcher(last).matches()
                || (!last.isEmpty() && OPERATORS.contains(last + word));
    }

    private static String spelling(Token token) {
        String text = token.text();
        if (token.type() == Token.Type.QUOTED_NAME) {
            return SqlText.quote(token.unquoted());
        }
        if (token.garbled()) {
            return "x" + text;
        }
        if (token.type() == Token.Type.STRING) {
            return ExactMembers.print(ESCAPE.matcher(text.substring(1, text.length() - 1))
                    .replaceAll(escape ->
                            Matcher.quoteReplacement(escape.group(1) == null ? "'" : unescaped(escape.group(1)))));
        }
        String word = Ascii.toLowerCase(text);
        return word.startsWith("0x") ? "x'" + word.substring(2) + "'" : word.replaceFirst("^utf8(?=$|_)", "utf8mb3");
    }

    private static String unescaped(String letter) {
        return switch (letter) {
            case "0" -> "\0";
            case "b" -> "\b";
            case "n" -> "\n";
            case "r" -> "\r";
            case "t" -> "\t";
            case "Z" -> "\u001a";
            case "%", "_" -> "\\" + letter;
            default -> letter;
        };
    }

    private static List<Phrase> nest(Iterator<String> words, String end) {
        List<Phrase> phrases = new ArrayList<>();
        while (words.hasNext()) {
            String word = words.next();
            if (word.equals(end)) {
                break;
            }
            phrases.add(word.equals(GROUP) ? group(nest(words, ")")) : of(word));
            if (word.equals("case")) {
                phrases.add(group(nest(words, "end")));
            }
        }
        return phrases;
    }

    /** The phrase in that place, or an empty word outside the list. */
    static Phrase at(List<Phrase> phrases, int place) {
        return place >= 0 && place < phrases.size() ? phrases.get(place) : of("");
    }

    /** The place of the first of these words outside all parentheses, or -1. */
    static int find(List<Phrase> phrases, String... words) {
        for (int place = 0; place < phrases.size(); place++) {
            if (phrases.get(place).is(words)) {
                return place;
            }
        }
        return -1;
    }

    /** The items of a list. */
    static List<List<Phrase>> split(List<Phrase> phrases) {
        List<List<Phrase>> items = new ArrayList<>();
        List<Phrase> rest = phrases;
        for (int comma = find(rest, ","); comma >= 0; comma = find(rest, ",")) {
            items.add(rest.subList(0, comma));
            rest = rest.subList(comma + 1, rest.size());
        }
        items.add(rest);
        return items;
    }

    static String text(List<Phrase> phrases) {
        StringBuilder text = new StringBuilder();
        Phrase last = of("");
        for (Phrase phrase : phrases) {
            boolean joins = text.isEmpty() || phrase.is(",") || (phrase.isGroup() && last.word.matches("\\w+"));
            text.append(joins ? "" : " ").append(phrase);
            last = phrase;
        }
        return text.toString();
    }

    /** Whether every server prints this text as it is. Each garbles or spells out any other in its own way. */
    static boolean isPlain(String text) {
        return PLAIN.matchesAllOf(text);
    }

    boolean is(String... words) {
        return List.of(words).contains(word);
    }

    boolean isGroup() {
        return word.equals(GROUP);
    }

    boolean isName() {
        return word.startsWith("`");
    }

    boolean isString() {
        return word.startsWith("'");
    }

    boolean isNumber() {
        return word.matches("\\d[\\d.]*(e[-+]?\\d+)?");
    }

    /** A name without its quotation marks. */
    String unquoted() {
        return isName() ? word.substring(1, word.length() - 1).replace("``", "`") : word;
    }

    /** This and all within it, in the order of the text. */
    Stream<Phrase> flatten() {
        return Stream.concat(Stream.of(this), parts.stream().flatMap(Phrase::flatten));
    }

    @Override
    public String toString() {
        return isGroup() ? "(" + text(parts) + ")" : word;
    }
}
