package io.drainer.mysql.ddl;

import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Token;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Predicate;

/** Finds the {@code sql_mode} under which a statement means to the downstream what it meant to its writer. */
record ModeTranslation(Entry.Sql sql, Flavour downstream) {
    private static final String ROUNDS = "TIME_ROUND_FRACTIONAL";
    private static final String EMPTY_IS_NULL = "EMPTY_STRING_IS_NULL";
    private static final String SIMULTANEOUS = "SIMULTANEOUS_ASSIGNMENT";
    /**
     * These do not cross between MySQL and MariaDB. The first two stand for other modes, which are logged as well and differ
     * between the two. The third only refuses queries, and not the same ones.
     */
    private static final Set<String> OF_ONE_FAMILY = Set.of(
            "ANSI",
            "TRADITIONAL",
            "ONLY_FULL_GROUP_BY",
            "IGNORE_BAD_TABLE_OPTIONS",
            EMPTY_IS_NULL,
            SIMULTANEOUS,
            ROUNDS,
            SqlMode.TRUNCATES);

    Set<String> modes() {
        Set<String> modes = new LinkedHashSet<>(SqlMode.of(sql));
        boolean toMariaDb = downstream.has(Trait.MARIADB_MODES);
        boolean crosses = Statements.writer(sql).has(Trait.MARIADB_MODES) != toMariaDb;
        if (crosses) {
            requireNoOwnMeaning(modes);
            modes.removeAll(OF_ONE_FAMILY);
            if (toMariaDb && !SqlMode.truncatesFractions(sql)) {
                modes.add(ROUNDS);
            } else if (downstream.has(Trait.TRUNCATE_FRACTIONAL_MODE) && SqlMode.truncatesFractions(sql)) {
                modes.add(SqlMode.TRUNCATES);
            }
        }
        if (crosses || downstream.has(Trait.TRUNCATE_FRACTIONAL_MODE)) {
            modes.removeAll(SqlMode.RETIRED);
        }
        if (!downstream.has(Trait.TRUNCATE_FRACTIONAL_MODE) && downstream.has(Trait.EXPRESSION_SETTINGS)) {
            modes.remove(SqlMode.TRUNCATES);
        }
        return modes;
    }

    private void requireNoOwnMeaning(Set<String> modes) {
        if (SqlMode.isOracle(sql) && hasTypesOrExpressions()) {
            throw refusal("ORACLE", "which has other types, functions and routines");
        }
        if (modes.contains(EMPTY_IS_NULL)
                && hasToken(token ->
                        token.type() == Token.Type.STRING && token.text().length() == 2)) {
            throw refusal(EMPTY_IS_NULL, "in which its empty string is NULL");
        }
        if (modes.contains(SIMULTANEOUS)
                && DdlReader.read(sql) instanceof Ddl.Define
                && hasToken(token -> token.is("UPDATE"))) {
            throw refusal(SIMULTANEOUS, "in which its UPDATE assigns all columns at once");
        }
    }

    private boolean hasTypesOrExpressions() {
        return DdlReader.read(sql) instanceof Ddl.Define
                || TableClause.of(sql).stream()
                        .anyMatch(clause ->
                                (clause.column() != null && !clause.tokens().isEmpty()) || clause.has("CHECK", "("));
    }

    private boolean hasToken(Predicate<Token> wanted) {
        return Statements.tokens(sql).stream().anyMatch(wanted);
    }

    private DrainerException refusal(String mode, String effect) {
        return new DrainerException(
                ErrorCode.UNSUPPORTED_CHANGE,
                "the statement %s ran under MariaDB's sql_mode %s, %s, and %s has no such mode"
                        .formatted(Statements.excerpt(sql), mode, effect, downstream.product()),
                "make the change on the downstream by hand, in that server's SQL, and pass over it with `drainer skip`");
    }
}
