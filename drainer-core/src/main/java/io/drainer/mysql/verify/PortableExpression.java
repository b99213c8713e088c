package io.drainer.mysql.verify;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.drainer.spi.verify.Formula;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Puts an expression or a query, as MySQL 5.7, MySQL 8 or MariaDB prints it, into one form. Each rule keeps the meaning, so
 * equal forms are equal expressions. The rules cover the common cases only, which is why the result is a {@link Formula}.
 */
final class PortableExpression {
    private static final Map<String, String> SYNONYMS = Map.of(
            "lcase",
            "lower",
            "ucase",
            "upper",
            "octet_length",
            "length",
            "mod",
            "%",
            "now",
            "current_timestamp",
            "localtimestamp",
            "current_timestamp",
            "true",
            "1",
            "false",
            "0");

    /** Each server prints these where the others do. */
    private static final Set<String> STEADY_WORDS =
            ImmutableSet.copyOf(Splitter.on(' ').split("""
            + * / % div < > <= >= current_timestamp curdate curtime utc_timestamp uuid uuid_short rand \
            concat concat_ws lower upper length char_length abs round floor ceiling greatest least ifnull coalesce \
            year month to_days unix_timestamp json_array json_object json_extract json_valid \
            count sum min max avg group_concat distinct left union all where having cascaded local"""));

    private static final Set<String> BINARY_OPERATORS =
            Set.of("+", "-", "*", "/", "%", "div", "<", ">", "<=", ">=", "=", "<>", "<=>", "and", "or", "xor");

    private PortableExpression() {}

    /** For a part of a table's definition, where the letter case of a name means nothing. */
    static Formula inTable(List<Phrase> printed) {
        return formula(unify(inLowerCase(printed)), Phrase::isName);
    }

    /** A name that is not qualified is an alias, for which another server may print what it stands for. */
    static Formula inView(List<Phrase> printed) {
        return formula(
                unify(printed), phrase -> phrase.isName() && phrase.word().contains("`.`"));
    }

    private static List<Phrase> inLowerCase(List<Phrase> phrases) {
        return phrases.stream()
                .map(phrase -> new Phrase(
                        phrase.isName() ? phrase.word().toLowerCase(Locale.ROOT) : phrase.word(),
                        inLowerCase(phrase.parts())))
                .toList();
    }

    private static Formula formula(List<Phrase> phrases, Predicate<Phrase> isColumn) {
        List<Phrase> words = phrases.stream().flatMap(Phrase::flatten).toList();
        // MariaDB keeps the 2 of ORDER BY 2, where MySQL prints the column.
        boolean sorts = Phrase.find(words, "by") >= 0 && Phrase.find(words, "select") >= 0;
        ImmutableSet.Builder<String> terms = ImmutableSet.builder();
        for (int place = 0; place < words.size(); place++) {
            Phrase word = words.get(place);
            boolean isPosition = sorts && Phrase.at(words, place - 1).is("by", ",");
            // Servers add comparisons with 0 and selections of 1, and spell out strings that are not plain ASCII.
            if (isColumn.test(word)
                    || STEADY_WORDS.contains(word.word())
                    || (word.isNumber() && !word.is("0", "1") && !isPosition)
                    || (word.isString() && Phrase.isPlain(word.word()))) {
                terms.add(word.word());
            }
        }
        return new Formula(Phrase.text(phrases), terms.build(), outline(phrases, isColumn));
    }

    private static String outline(List<Phrase> phrases, Predicate<Phrase> isColumn) {
        return phrases.stream()
                .map(phrase -> {
                    if (phrase.isGroup()) {
                        return "(" + outline(phrase.parts(), isColumn) + ")";
                    } else if (BINARY_OPERATORS.contains(phrase.word())) {
                        return "operator";
                    }
                    return isColumn.test(phrase) ? "column" : phrase.isNumber() ? "number" : phrase.word();
                })
                .collect(joining(" "));
    }

    private static List<Phrase> unify(List<Phrase> printed) {
        List<Phrase> words = new ArrayList<>();
        for (int place = 0; place < printed.size(); place++) {
            Phrase phrase = printed.get(place);
            Phrase next = Phrase.at(printed, place + 1);
            if (phrase.isGroup()) {
                List<Phrase> parts = unify(phrase.parts());
                words.add(Phrase.group(
                        switch (Phrase.at(printed, place - 1).word()) {
                            case "exists" -> withoutLimit(parts);
                            case "on" -> withSortedEquations(parts);
                            default -> parts;
                        }));
            } else if (phrase.is("isnull") && next.isGroup()) {
                words.add(unified(next, "is", "null"));
                place++;
            } else if (phrase.is("regexp_like") && Phrase.split(next.parts()).size() == 2) {
                List<List<Phrase>> operands = Phrase.split(next.parts());
                words.add(Phrase.group(unify(
                        List.of(Phrase.group(operands.get(0)), Phrase.of("regexp"), Phrase.group(operands.get(1))))));
                place++;
            } else if (beginsNegation(printed, place)) {
                int end = next.isGroup() || !Phrase.at(printed, place + 2).isGroup() ? place + 2 : place + 3;
                words.add(negation(unify(printed.subList(place + 1, end))));
                place = end - 1;
            } else {
                boolean isTest = Phrase.at(printed, place - 1).is("is")
                        || (Phrase.at(printed, place - 2).is("is")
                                && Phrase.at(printed, place - 1).is("not"));
                words.add(isTest ? phrase : Phrase.of(SYNONYMS.getOrDefault(phrase.word(), phrase.word())));
                if (phrase.is("current_timestamp") && !next.isGroup()) {
                    words.add(Phrase.group(List.of()));
                }
            }
        }
        return withPlainConditions(Precedence.withoutNeedlessParentheses(words));
    }

    /** MariaDB prints {@code !a}, and MySQL {@code (not(a))} or {@code (not exists(...))}. */
    private static boolean beginsNegation(List<Phrase> printed, int place) {
        Phrase phrase = printed.get(place);
        return place + 1 < printed.size()
                && (phrase.is("!")
                        || (phrase.is("not")
                                && place == 0
                                && printed.size() == (printed.get(1).is("exists") ? 3 : 2)));
    }

    /** In the form of the server that does without the word. */
    private static Phrase negation(List<Phrase> operand) {
        List<Phrase> words = new ArrayList<>(operand);
        int match = Phrase.find(operand, "like", "regexp");
        boolean isSimple = Phrase.find(operand, "and", "or", "xor", "not", "is") < 0;
        if (isSimple && match > 0) {
            words.add(match, Phrase.of("not"));
        } else if (isSimple && Phrase.find(operand, "exists", "in") >= 0 && Phrase.find(operand, "=", "<>") < 0) {
            words.addAll(List.of(Phrase.of("is"), Phrase.of("false")));
        } else {
            return unified(Phrase.group(operand), "=", "0");
        }
        return Phrase.group(words);
    }

    private static Phrase unified(Phrase operand, String operator, String other) {
        return Phrase.group(Precedence.withoutNeedlessParentheses(
                List.of(Phrase.group(unify(operand.parts())), Phrase.of(operator), Phrase.of(other))));
    }

    /** Of a value that is used as a condition, MySQL 8 makes {@code 0 <> a}, MariaDB {@code a <> 0}, and 5.7 nothing. */
    private static List<Phrase> withPlainConditions(List<Phrase> words) {
        List<Phrase> result = new ArrayList<>();
        int start = 0;
        for (int end = 0; end <= words.size(); end++) {
            if (Precedence.endsComparison(Phrase.at(words, end))) {
                List<Phrase> comparison = withZeroLast(words.subList(start, end));
                int operator = comparison.size() - 2;
                boolean isCondition = Phrase.at(words, start - 1).is("and", "or", "xor", "where", "having")
                        || Phrase.at(words, end).is("and", "or", "xor");
                boolean isIdle = isCondition
                        && Phrase.at(comparison, operator).is("<>")
                        && Phrase.at(comparison, operator + 1).is("0")
                        && Precedence.isOperand(comparison.subList(0, operator));
                result.addAll(isIdle ? comparison.subList(0, operator) : comparison);
                result.addAll(words.subList(end, Math.min(end + 1, words.size())));
                start = end + 1;
            }
        }
        return result;
    }

    private static List<Phrase> withZeroLast(List<Phrase> comparison) {
        if (!Phrase.at(comparison, 0).is("0") || !Phrase.at(comparison, 1).is("=", "<>")) {
            return comparison;
        }
        List<Phrase> operand = comparison.subList(2, comparison.size());
        return Precedence.isOperand(operand)
                ? ImmutableList.<Phrase>builder()
                        .addAll(operand)
                        .add(comparison.get(1), comparison.get(0))
                        .build()
                : comparison;
    }

    /** Servers differ in which table comes first where they spell out the USING of a RIGHT JOIN. */
    private static List<Phrase> withSortedEquations(List<Phrase> condition) {
        List<Phrase> sorted = new ArrayList<>(condition);
        for (int place = 1; place + 1 < sorted.size(); place++) {
            if (sorted.get(place).is("=")
                    && Precedence.endsComparison(Phrase.at(sorted, place - 2))
                    && Precedence.endsComparison(Phrase.at(sorted, place + 2))
                    && sorted.get(place - 1)
                                    .word()
                                    .compareTo(sorted.get(place + 1).word())
                            > 0) {
                Collections.swap(sorted, place - 1, place + 1);
            }
        }
        return sorted;
    }

    /** MariaDB adds it. */
    private static List<Phrase> withoutLimit(List<Phrase> query) {
        int limit = query.size() - 2;
        return Phrase.at(query, limit).is("limit")
                        && Phrase.at(query, limit + 1).is("1")
                ? query.subList(0, limit)
                : query;
    }
}
