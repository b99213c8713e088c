package io.drainer.mysql.adapt;

import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.Spelling;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.ddl.TableClause;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The text columns of a table whose collation decides what becomes of a row: those of a unique key, which may refuse it, of a
 * foreign key, which may delete it, and of the partitioning, which may drop it. Statements are folded in one by one.
 */
final class ComparedText {
    private static final Set<String> TEXT_TYPES =
            Set.of("CHAR", "CHARACTER", "VARCHAR", "TINYTEXT", "TEXT", "MEDIUMTEXT", "LONGTEXT", "LONG");

    /**
     * @param collation empty for the default of a character set, or its binary collation, which every server has
     * @param upstreams whether the upstream has named it, where otherwise it was found downstream
     */
    record Choice(String collation, boolean upstreams) {}

    private final Map<String, Choice> columns = new LinkedHashMap<>();
    private final Set<String> compared = new HashSet<>();
    private Choice byDefault;

    ComparedText(Choice ofDatabase) {
        byDefault = ofDatabase;
    }

    /** By the columns' names in lower case. */
    Map<String, Choice> columns() {
        Map<String, Choice> found = new LinkedHashMap<>(columns);
        found.keySet().retainAll(compared);
        return found;
    }

    void fold(Entry.Sql sql, boolean upstreams) {
        List<TableClause> clauses = TableClause.of(sql);
        List<Token> options = clauses.get(clauses.size() - 1).tokens();
        // A server applies the options first, wherever they stand.
        stated(options, upstreams).ifPresent(choice -> byDefault = choice);
        for (TableClause clause : clauses.subList(0, clauses.size() - 1)) {
            foldClause(clause, upstreams);
        }
        if (indexOf(options, "CONVERT", "TO") >= 0) {
            columns.replaceAll((name, choice) -> byDefault);
        }
        int partitioning = indexOf(options, "PARTITION", "BY");
        if (partitioning >= 0) {
            compare(options.subList(partitioning, options.size()));
        }
        if (DdlReader.read(sql) instanceof Ddl.ChangeTable change
                && change.change() == Ddl.Change.CREATE_INDEX
                && indexOf(Statements.tokens(sql), "UNIQUE") >= 0) {
            compare(options);
        }
    }

    private void foldClause(TableClause clause, boolean upstreams) {
        List<Token> words = clause.tokens();
        String column = clause.column();
        if (column == null) {
            int parent = indexOf(words, "REFERENCES");
            int parts = indexOf(words, "(");
            if (clause.formerly() != null) {
                columns.remove(Spelling.lower(clause.formerly()));
            } else if (parts >= 0 && (parent >= 0 || indexOf(words, "UNIQUE") >= 0 || indexOf(words, "PRIMARY") >= 0)) {
                compare(words.subList(parts, parent >= 0 ? parent : words.size()));
            }
            return;
        }
        String name = Spelling.lower(column);
        String formerly = clause.formerly() == null ? name : Spelling.lower(clause.formerly());
        Choice before = columns.remove(formerly);
        if (compared.contains(formerly) || words.stream().anyMatch(word -> word.isAny("UNIQUE", "KEY", "REFERENCES"))) {
            compared.add(name);
        }
        boolean declares = !words.isEmpty() && !words.get(0).isAny("SET", "DROP");
        if (!declares && before != null) {
            columns.put(name, before);
        } else if (declares && TEXT_TYPES.contains(words.get(0).keyword())) {
            columns.put(name, stated(words, upstreams).orElse(byDefault));
        }
    }

    private void compare(List<Token> words) {
        words.stream().filter(Token::isName).forEach(word -> compared.add(Spelling.lower(word.unquoted())));
    }

    private static Optional<Choice> stated(List<Token> words, boolean upstreams) {
        int collate = indexOf(words, "COLLATE");
        if (collate >= 0) {
            return Optional.of(new Choice(
                    nameAfter(words, collate).map(ComparedText::fullName).orElse(""), upstreams));
        }
        boolean own = indexOf(words, "CHARACTER", "SET") >= 0
                || indexOf(words, "CHARSET") >= 0
                || indexOf(words, "BINARY") >= 0;
        return own ? Optional.of(new Choice("", upstreams)) : Optional.empty();
    }

    /** The name that follows the COLLATE at this place. */
    static Optional<Token> nameAfter(List<Token> words, int collate) {
        return words.stream()
                .skip(collate + 1L)
                .filter(word -> !word.is("="))
                .findFirst()
                .filter(word -> !word.is("DEFAULT"));
    }

    /** MariaDB lets a statement leave the character set out of some names. Any other than utf8mb4 would then be refused. */
    static String fullName(Token collation) {
        String name = StandIns.spelling(collation.unquoted());
        return name.startsWith("uca1400_") ? "utf8mb4_" + name : name;
    }

    /** Where these keywords stand outside parentheses, or -1. */
    private static int indexOf(List<Token> words, String... sequence) {
        int depth = 0;
        for (int at = 0; at + sequence.length <= words.size(); at++) {
            int matched = 0;
            while (depth == 0
                    && matched < sequence.length
                    && words.get(at + matched).is(sequence[matched])) {
                matched++;
            }
            if (matched == sequence.length) {
                return at;
            }
            depth += words.get(at).is("(") ? 1 : words.get(at).is(")") ? -1 : 0;
        }
        return -1;
    }
}
