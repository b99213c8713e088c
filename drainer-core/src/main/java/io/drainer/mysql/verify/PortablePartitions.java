package io.drainer.mysql.verify;

import io.drainer.spi.verify.Formula;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** The partitions of a printed table. MariaDB quotes every name in them, MySQL 8 some, and 5.7 keeps an expression as it was written. */
final class PortablePartitions {
    private static final Set<String> OPERATORS = Set.of("div", "mod");

    private PortablePartitions() {}

    /** @param clause from PARTITION BY to the end of the statement */
    static Map<String, Formula> read(List<Phrase> clause, Function<List<Phrase>, Formula> formula) {
        Map<String, Formula> formulas = new LinkedHashMap<>();
        List<Phrase> method = new ArrayList<>();
        List<Phrase> names = new ArrayList<>();
        for (int place = 0; place < clause.size(); place++) {
            Phrase phrase = clause.get(place);
            if (Phrase.at(phrase.parts(), 0).is("partition")) {
                for (List<Phrase> partition : Phrase.split(phrase.parts())) {
                    Phrase name = quoted(partition.get(1));
                    names.add(name);
                    List<Phrase> rest = withoutStorage(partition.subList(2, partition.size()));
                    if (!rest.isEmpty()) {
                        formulas.put("the partition " + name, bounds(Phrase.text(rest)));
                    }
                }
            } else if (phrase.isGroup()) {
                String subject = Phrase.find(method, "subpartition") < 0 ? "partitions" : "subpartitions";
                formulas.put("the expression of the " + subject, formula.apply(withQuotedColumns(phrase.parts())));
            } else {
                method.add(phrase);
            }
        }
        formulas.put("the partitioning", Formula.exactly(Phrase.text(method)));
        if (!names.isEmpty()) {
            formulas.put("the order of the partitions", Formula.exactly(Phrase.text(names)));
        }
        return formulas;
    }

    /** They are constants, but each server spells out a string that is not ASCII in its own way. */
    private static Formula bounds(String text) {
        return Phrase.isPlain(text) && !text.matches(".*\\bx'.*")
                ? Formula.exactly(text)
                : new Formula(text, Set.of(), text);
    }

    /** Every partition has the table's engine, and where its files lie is each server's own business. */
    private static List<Phrase> withoutStorage(List<Phrase> phrases) {
        List<Phrase> kept = new ArrayList<>();
        for (int place = 0; place < phrases.size(); place++) {
            Phrase phrase = phrases.get(place);
            if (phrase.is("engine", "tablespace", "directory")) {
                place += 2;
            } else if (phrase.isGroup()) {
                kept.add(Phrase.group(withoutStorage(phrase.parts())));
            } else if (!phrase.is("data", "index")) {
                kept.add(Phrase.at(phrases, place - 1).is("subpartition") ? quoted(phrase) : phrase);
            }
        }
        return kept;
    }

    private static List<Phrase> withQuotedColumns(List<Phrase> expression) {
        List<Phrase> result = new ArrayList<>();
        for (int place = 0; place < expression.size(); place++) {
            Phrase phrase = expression.get(place);
            Phrase next = Phrase.at(expression, place + 1);
            boolean isColumn = phrase.word().matches("(?U)[\\w$]+")
                    && !phrase.isNumber()
                    && !OPERATORS.contains(phrase.word())
                    && !phrase.is("from")
                    && !next.is("from", "(");
            result.add(
                    phrase.isGroup()
                            ? Phrase.group(withQuotedColumns(phrase.parts()))
                            : isColumn ? quoted(phrase) : phrase);
        }
        return result;
    }

    private static Phrase quoted(Phrase name) {
        return Phrase.of(ShownColumn.reference(name.unquoted()));
    }
}
