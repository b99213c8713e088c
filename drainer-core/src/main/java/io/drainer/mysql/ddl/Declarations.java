package io.drainer.mysql.ddl;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import io.drainer.model.Entry;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the columns and keys that a CREATE TABLE or ALTER TABLE declares mean for the table's rows. */
public final class Declarations {
    /** The functions that a default may call, and whose results depend on chance, the session or the server. */
    private static final Set<String> UNREPEATABLE = Set.of(
            "CONNECTION_ID",
            "CURRENT_ROLE",
            "CURRENT_USER",
            "DATABASE",
            "PS_CURRENT_THREAD_ID",
            "PS_THREAD_ID",
            "RAND",
            "RANDOM_BYTES",
            "ROLES_GRAPHML",
            "SCHEMA",
            "SESSION_USER",
            "SYSDATE",
            "SYSTEM_USER",
            "USER",
            "UUID",
            "UUID_SHORT");

    private final List<TableClause> clauses;

    public Declarations(Entry.Sql sql) {
        this.clauses = TableClause.of(sql).stream()
                .filter(clause -> clause.column() != null)
                .toList();
    }

    /** The columns of the primary key that it declares, as they are written; none if it declares none. */
    public List<String> primaryKey() {
        for (TableClause clause : clauses) {
            List<List<Lexeme>> items = clause.items();
            for (int at = 0; at < items.size(); at++) {
                String before =
                        at == 0 ? clause.column() : items.get(at - 1).get(0).text();
                if (!items.get(at).get(0).is("KEY") || before == null) {
                    continue;
                }
                Optional<List<Lexeme>> parts = items.stream()
                        .skip(at)
                        .filter(item -> item.get(0).is("("))
                        .findFirst();
                boolean ofTable = isAny(clause.column(), "PRIMARY", "CONSTRAINT");
                if (ofTable && isAny(before, "PRIMARY") && parts.isPresent()) {
                    return keyParts(parts.get());
                }
                // In a column's definition, KEY alone means PRIMARY KEY.
                if (!ofTable && !isAny(before, "UNIQUE", "FOREIGN", "FULLTEXT", "SPATIAL")) {
                    return List.of(requireNonNull(clause.column()));
                }
            }
        }
        return List.of();
    }

    private static List<String> keyParts(List<Lexeme> group) {
        return IntStream.range(1, group.size())
                .filter(at -> at == 1 || group.get(at - 1).is(","))
                .mapToObj(at -> group.get(at).unquoted())
                .toList();
    }

    private static boolean isAny(@Nullable String word, String... keywords) {
        return word != null && List.of(keywords).contains(Ascii.toUpperCase(word));
    }

    /** The column that it adds or declares anew with AUTO_INCREMENT. */
    public Optional<TableClause> counter() {
        return clauses.stream()
                .filter(clause -> clause.items().stream()
                        .anyMatch(item ->
                                item.get(0).is("AUTO_INCREMENT") || item.get(0).is("SERIAL")))
                .findFirst();
    }

    /** A function in the default of a new column that another server would get other values from. */
    public Optional<String> unrepeatableDefault() {
        for (TableClause clause : clauses) {
            List<List<Lexeme>> items = clause.items();
            boolean isNew = clause.formerly() == null
                    && !items.isEmpty()
                    && !(items.size() > 1
                            && items.get(0).get(0).is("SET")
                            && items.get(1).get(0).is("DEFAULT"));
            for (int at = 1; isNew && at < items.size(); at++) {
                List<Lexeme> value = items.get(at - 1).get(0).is("DEFAULT") ? items.get(at) : List.of();
                for (int word = 0; word + 1 < value.size(); word++) {
                    String name = Ascii.toUpperCase(value.get(word).text());
                    if (UNREPEATABLE.contains(name) && (value.get(word + 1).is("(") || name.equals("CURRENT_USER"))) {
                        return Optional.of(name);
                    }
                }
            }
        }
        return Optional.empty();
    }
}
