package io.drainer.mysql.checks.definition;

import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.server.SqlFailures;
import java.sql.SQLException;
import java.util.Optional;

/** Has the downstream parse a definition without running it, for the types and reserved words in which versions differ. */
record Grammar(CheckedServer downstream) {
    private static final int SYNTAX_ERROR = 1064;

    Optional<Obstacle> against(String definition, String sqlMode) {
        String ownMode = downstream
                .list("SELECT @@SESSION.sql_mode", row -> row.getString(1))
                .get(0);
        // The parser wants a default database. This one is always there, and nothing can be created in it.
        downstream.attempt("USE information_schema");
        downstream.attempt("SET @definition = ?", definition);
        downstream.attempt("SET SESSION sql_mode = ?", sqlMode);
        Optional<SQLException> error = downstream.attempt("PREPARE parsed FROM @definition");
        downstream.attempt("SET SESSION sql_mode = '" + ownMode + "'");
        return error.filter(refusal -> refusal.getErrorCode() == SYNTAX_ERROR)
                .map(
                        refusal -> Obstacle.of(
                                "is not valid in the downstream's MySQL %s, %s"
                                        .formatted(
                                                downstream.version().text(),
                                                SqlFailures.describe(refusal).replaceFirst(".*? near ", "near ")),
                                "give such an object a definition upstream that both versions take, or leave it out of the filter"));
    }
}
