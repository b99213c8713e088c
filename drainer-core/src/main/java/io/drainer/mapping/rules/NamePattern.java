package io.drainer.mapping.rules;

import static java.util.stream.Collectors.joining;

import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** A name as a rule gives it. */
public final class NamePattern {
    private static final int ANY_CASE = Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE;

    private final String text;
    private final Predicate<String> test;

    private NamePattern(String text, Predicate<String> test) {
        this.text = text;
        this.test = test;
    }

    /** For name filters: {@code ~x} is found anywhere in a name, and any other text must match all of it. */
    public static NamePattern ofFilter(String text, String key) {
        if (text.startsWith("~")) {
            return new NamePattern(text, regex(text.substring(1), key).asPredicate());
        }
        // As a regular expression, a name such as a$b would not even match itself.
        return new NamePattern(text, regex(text, key).asMatchPredicate().or(text::equalsIgnoreCase));
    }

    /** For migrate rules: {@code ?}, {@code [a-z]}, {@code [!a-z]}, and {@code *} at the end. */
    static NamePattern ofWildcard(String text, boolean caseSensitive) {
        StringBuilder regex = new StringBuilder();
        int at = 0;
        while (at < text.length()) {
            int letter = text.codePointAt(at);
            at += Character.charCount(letter);
            if (letter == '*') {
                checkWildcard(at == text.length(), text, "* may only stand last");
                regex.append(".*");
            } else if (letter == '[') {
                int end = text.indexOf(']', at);
                checkWildcard(end > at, text, "[ needs characters and a closing ]");
                regex.append(range(text.substring(at, end)));
                at = end + 1;
            } else {
                regex.append(letter == '?' ? "." : literal(letter));
            }
        }
        try {
            int flags = Pattern.DOTALL | (caseSensitive ? 0 : ANY_CASE);
            return new NamePattern(
                    text, Pattern.compile(regex.toString(), flags).asMatchPredicate());
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException(badWildcard(text, "a range is empty or runs backwards"), e);
        }
    }

    static Pattern regex(String text, String key) {
        try {
            return Pattern.compile(text, ANY_CASE);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException(
                    "%s: \"%s\" is not a regular expression (%s); put a backslash before special characters"
                            .formatted(key, text, e.getDescription()),
                    e);
        }
    }

    boolean matches(String name) {
        return test.test(name);
    }

    boolean hasWildcard() {
        return text.chars().anyMatch(letter -> letter == '*' || letter == '?' || letter == '[');
    }

    String text() {
        return text;
    }

    private static String range(String members) {
        boolean negated = members.startsWith("!");
        return members.substring(negated ? 1 : 0)
                .codePoints()
                .mapToObj(letter -> letter == '-' ? "-" : literal(letter))
                .collect(joining("", negated ? "[^" : "[", "]"));
    }

    private static String literal(int letter) {
        return "\\x{" + Integer.toHexString(letter) + "}";
    }

    private static void checkWildcard(boolean valid, String text, String rule) {
        if (!valid) {
            throw new IllegalArgumentException(badWildcard(text, rule));
        }
    }

    private static String badWildcard(String text, String rule) {
        return "table-migrate-rule: \"%s\" is not a valid wildcard: %s".formatted(text, rule);
    }
}
