package io.drainer.mapping.rules;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** A name as a rule gives it. */
public record NamePattern(String text, Predicate<String> test) {
    private static final int ANY_CASE = Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE;
    private static final String BAD_WILDCARD = "table-migrate-rule: \"%s\" is not a valid wildcard: %s";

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
                checkArgument(at == text.length(), BAD_WILDCARD, text, "* may only stand last");
                regex.append(".*");
            } else if (letter == '[') {
                int end = text.indexOf(']', at);
                checkArgument(end > at, BAD_WILDCARD, text, "[ needs characters and a closing ]");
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
            throw new IllegalArgumentException(BAD_WILDCARD.formatted(text, "a range is empty or runs backwards"), e);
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
}
