package io.drainer.mysql.ddl;

import static com.google.common.collect.ImmutableList.toImmutableList;

import io.drainer.model.statement.Token;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An index or a constraint, as a clause defines it.
 *
 * @param symbol the name after CONSTRAINT
 * @param index the name before the parentheses
 * @param parts the items in the parentheses
 * @param rest what follows them
 */
public record KeyDefinition(
        Sort sort, @Nullable String symbol, @Nullable String index, List<List<Token>> parts, List<Token> rest) {

    /** Named by the first word of the definition. */
    public enum Sort {
        PRIMARY,
        UNIQUE,
        INDEX,
        FULLTEXT,
        SPATIAL,
        FOREIGN,
        CHECK,
        VECTOR,
        /** MariaDB's PERIOD FOR, which constrains two columns. */
        PERIOD
    }

    /** The keys that these clauses add. */
    static List<KeyDefinition> among(List<TableClause> clauses) {
        return clauses.stream()
                .filter(clause -> clause.kind() == TableClause.Kind.ADD_KEY)
                .map(KeyDefinition::of)
                .toList();
    }

    public static KeyDefinition of(TableClause clause) {
        Cursor in = clause.words();
        boolean constraint = in.accept("CONSTRAINT");
        in.acceptCondition();
        String symbol = constraint && !in.peek(0).isAny("PRIMARY", "UNIQUE", "FOREIGN", "CHECK")
                ? in.next().unquoted()
                : null;
        Sort sort = in.peek(0).isAny("INDEX", "KEY")
                ? Sort.INDEX
                : Sort.valueOf(in.next().keyword());
        in.skipAll("INDEX", "KEY");
        in.acceptCondition();
        in.accept("FOR");
        String index = in.peek(0).isName() && !in.sees("USING") ? in.next().unquoted() : null;
        var unused = in.seek("(");
        List<List<Token>> parts = in.list().stream().map(Cursor::rest).toList();
        return new KeyDefinition(sort, symbol, index, parts, in.rest());
    }

    /** Null if the server is left to make one up. */
    @Nullable
    public String name() {
        return switch (sort) {
            case PRIMARY -> "PRIMARY";
            case FOREIGN, CHECK -> symbol;
            case UNIQUE, INDEX, FULLTEXT, SPATIAL, VECTOR, PERIOD -> index == null ? symbol : index;
        };
    }

    boolean isNamed(String name) {
        return name.equalsIgnoreCase(name());
    }

    public boolean isIndex() {
        return sort != Sort.FOREIGN && sort != Sort.CHECK && sort != Sort.PERIOD;
    }

    /** The column of each part in lower case, or an empty string for an expression. */
    public List<String> columns() {
        return parts.stream()
                .map(part -> part.get(0).isName() ? Spelling.lower(part.get(0).unquoted()) : "")
                .collect(toImmutableList());
    }

    /** Whether it is an index that a foreign key on these columns can use. */
    boolean serves(List<String> columns) {
        return isIndex()
                && sort != Sort.FULLTEXT
                && parts.size() >= columns.size()
                && columns().subList(0, columns.size()).equals(columns)
                && parts.subList(0, columns.size()).stream()
                        .noneMatch(part -> part.size() > 1 && part.get(1).is("("));
    }
}
