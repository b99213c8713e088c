package io.drainer.mysql.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Utf8;
import io.drainer.mysql.server.catalog.ExactMembers;
import io.drainer.spi.verify.Formula;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** A column of a printed table, taken apart, since each server has its own order and its own words for the attributes. */
final class PortableColumn {
    private final List<Phrase> item;
    private int place;

    final Phrase name;
    final String typeName;
    private final String size;

    /** Those that only need to be the same, such as NOT NULL. */
    private final SortedSet<String> attributes = new TreeSet<>();

    /** Empty unless it holds text. */
    String collation = "";

    /** Each is empty if the column has none. */
    List<Phrase> defaultValue = List.of();

    List<Phrase> expression = List.of();
    List<Phrase> check = List.of();

    PortableColumn(List<Phrase> item) {
        this.item = item;
        name = next();
        typeName = next().word().replace("geomcollection", "geometrycollection");
        size = argument();
        while (place < item.size()) {
            readAttribute();
        }
    }

    private void readAttribute() {
        Phrase word = next();
        switch (word.word()) {
            case "null", "generated", "always" -> {}
            case "not" -> attributes.add("not " + next());
            case "character" -> place += 2;
            case "collate" -> collation = next().unquoted();
            case "default" -> defaultValue = value();
            case "as" -> expression = next().parts();
            case "check" -> check = next().parts();
            case "on" -> {
                place++;
                attributes.add(
                        "on update " + PortableExpression.inTable(value()).text());
            }
            case "comment", "srid" -> attributes.add(word + " " + next());
            default -> attributes.add(word + argument());
        }
    }

    /** A literal, a call of a function, or an expression in parentheses. */
    private List<Phrase> value() {
        List<Phrase> value = new ArrayList<>(List.of(next()));
        if (value.get(0).is("-", "date", "time", "timestamp")
                && !Phrase.at(item, place).isGroup()) {
            value.add(next());
        }
        if (Phrase.at(item, place).isGroup()) {
            value.add(next());
        }
        return Phrase.text(value).matches("null|\\(null\\)") ? List.of() : value;
    }

    private String argument() {
        return Phrase.at(item, place).isGroup()
                ? next().parts().stream().map(Phrase::toString).collect(joining("", "(", ")"))
                : "";
    }

    private Phrase next() {
        return Phrase.at(item, place++);
    }

    /**
     * MySQL quotes a number and MariaDB does not, and each has its own rule for when to spell a string out. MariaDB also
     * turns a constant in parentheses into the column's type, where MySQL keeps it as it was written.
     *
     * @param expression the default, read as one
     */
    Formula portableDefault(Formula expression) {
        String text = expression.text();
        String number = text.replaceAll("^'|'$|(?<=^-) ", "");
        if (typeName.matches("(tiny|small|medium|big)?int|year|decimal|float|double")
                && number.matches("-?\\d[\\d.]*(e[-+]?\\d+)?")) {
            return Formula.exactly(new BigDecimal(number).stripTrailingZeros().toPlainString());
        }
        List<Phrase> words = defaultValue.stream()
                .flatMap(Phrase::flatten)
                .filter(word -> !word.isGroup())
                .toList();
        if (words.size() > 1
                || typeName.matches(".*(text|blob)|json")
                || !(text.endsWith("'") || words.get(0).isNumber())) {
            return expression;
        }
        return new Formula(asText(text), Set.of(), defaultValue.get(0).isGroup() ? "(constant)" : "constant");
    }

    private static String asText(String literal) {
        if (!literal.matches("x'(\\p{XDigit}{2})*+'")) {
            return literal;
        }
        byte[] bytes = HexFormat.of().parseHex(literal, 2, literal.length() - 1);
        return Utf8.isWellFormed(bytes) ? ExactMembers.print(new String(bytes, UTF_8)) : literal;
    }

    boolean defaultsToJsonNull() {
        return typeName.matches("json|longtext")
                && attributes.contains("not null")
                && Phrase.text(defaultValue).matches("\\(?'null'\\)?");
    }

    /** Whether a server prints a member with a question mark, which may stand for any character that utf8mb3 lacks. */
    boolean hasDoubtfulMembers() {
        return size.contains("?");
    }

    /** All but its collation, its default and its expressions. */
    String line(String type) {
        String declared = attributes.contains("zerofill") ? type + size : ShownColumn.plainType(type + size);
        List<String> words = new ArrayList<>(List.of(name.word(), declared));
        if (!collation.isEmpty()) {
            words.add("character set " + PortableTable.characterSet(collation));
        }
        words.addAll(attributes);
        return String.join(" ", words);
    }
}
