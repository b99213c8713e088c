package io.drainer.mysql.verify;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** How tightly operators bind. MySQL prints parentheses around every operation, and MariaDB only where they are needed. */
final class Precedence {
    /** From the words that only separate expressions, to the operators that bind most tightly. */
    private static final List<Set<String>> LEVELS = List.of(
            Set.copyOf(
                    Splitter.on('|')
                            .splitToList(
                                    "|,|select|distinct|from|where|having|by|group|order|limit|union|as|desc|when|then|else|separator|with|interval")),
            Set.of("or"),
            Set.of("xor"),
            Set.of("and"),
            Set.of("between"),
            Set.of("=", "<>", "<", ">", "<=", ">=", "<=>", "is", "not", "like", "regexp", "in", "member", "escape"),
            Set.of("|"),
            Set.of("&"),
            Set.of("<<", ">>"),
            Set.of("+", "-"),
            Set.of("*", "/", "%", "div"),
            Set.of("^"),
            Set.of("~"),
            Set.of("collate"));

    private static final int SIGN = level(Phrase.of("~"));
    private static final int OPERAND = LEVELS.size();

    private Precedence() {}

    /** Whether a comparison ends before this word, as before AND or a comma. */
    static boolean endsComparison(Phrase word) {
        return level(word) <= level(Phrase.of("and"));
    }

    /** Whether these can stand on one side of a comparison without parentheses. */
    static boolean isOperand(List<Phrase> phrases) {
        return !phrases.isEmpty() && loosest(phrases) > level(Phrase.of("="));
    }

    /** Looks at the outermost ones only. */
    static List<Phrase> withoutNeedlessParentheses(List<Phrase> phrases) {
        List<Phrase> result = new ArrayList<>();
        for (int place = 0; place < phrases.size(); place++) {
            if (phrases.get(place).isGroup() && isNeedless(phrases, place)) {
                result.addAll(phrases.get(place).parts());
            } else {
                result.add(phrases.get(place));
            }
        }
        return result;
    }

    private static boolean isNeedless(List<Phrase> phrases, int place) {
        List<Phrase> parts = phrases.get(place).parts();
        Phrase before = Phrase.at(phrases, place - 1);
        int left = levelAt(phrases, place - 1);
        // These are the arguments of a function, a list, a query or tables.
        if (left == OPERAND
                || before.is("in")
                || parts.isEmpty()
                || Phrase.find(parts, ",", "select", "join", "union") >= 0) {
            return false;
        }
        int inner = loosest(parts);
        int right = levelAt(phrases, place + 1);
        // A word that we do not know follows a whole expression, as the unit of an interval does.
        return (inner > left || (inner == left && before.is("and", "or"))) && (inner >= right || right == OPERAND);
    }

    private static int loosest(List<Phrase> parts) {
        return IntStream.range(0, parts.size())
                .filter(place -> !parts.get(place).is("interval"))
                .map(place -> levelAt(parts, place))
                .min()
                .orElse(OPERAND);
    }

    private static int levelAt(List<Phrase> phrases, int place) {
        Phrase phrase = Phrase.at(phrases, place);
        Phrase before = Phrase.at(phrases, place - 1);
        return phrase.is("-") && level(before) < OPERAND ? SIGN : level(phrase);
    }

    private static int level(Phrase phrase) {
        int level = 0;
        while (level < LEVELS.size() && !LEVELS.get(level).contains(phrase.word())) {
            level++;
        }
        return level;
    }
}
