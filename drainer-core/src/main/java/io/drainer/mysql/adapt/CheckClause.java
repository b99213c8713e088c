package io.drainer.mysql.adapt;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.drainer.model.statement.Token;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A CHECK constraint, of a column or of a table.
 *
 * @param name null if the server is left to make one up
 * @param condition without the parentheses around it
 */
record CheckClause(@Nullable String name, List<Token> condition, boolean enforced) {
    /** @param tokens from CONSTRAINT or CHECK on */
    static CheckClause of(List<Token> tokens) {
        int keyword = Iterables.indexOf(tokens, token -> token.is("CHECK"));
        return new CheckClause(
                keyword == 2 ? tokens.get(1).unquoted() : null,
                Words.unwrapped(tokens.subList(keyword + 1, Words.endOfTerm(tokens, keyword + 1))),
                Words.find(tokens, "NOT", "ENFORCED").isEmpty());
    }

    /** For a check that a server has printed. */
    String printedName() {
        return requireNonNull(name);
    }

    /** Whether a check that a server has printed is all that makes this column JSON on MariaDB. */
    boolean validatesJsonIn(String column) {
        return condition.size() == 4
                && condition.get(0).is("JSON_VALID")
                && condition.get(2).unquoted().equalsIgnoreCase(column);
    }
}
