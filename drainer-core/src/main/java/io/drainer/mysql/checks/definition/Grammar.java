package io.drainer.mysql.checks.definition;

import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlFailure;
import java.util.Optional;

/** Has the downstream parse a definition without running it, for the types and reserved words in which versions differ. */
record Grammar(Session downstream) {
    Optional<Obstacle> against(String definition, String sqlMode) {
        String ownMode = downstream.text("SELECT @@SESSION.sql_mode");
        // The parser wants a default database. This one is always there, and nothing can be created in it.
        downstream.attempt("USE information_schema");
        downstream.attempt("SET @definition = ?", definition);
        downstream.attempt("SET SESSION sql_mode = ?", sqlMode);
        Optional<SqlFailure> failure = downstream.attempt("PREPARE parsed FROM @definition");
        downstream.attempt("SET SESSION sql_mode = '" + ownMode + "'");
        return failure.filter(refusal -> refusal.error() == ServerError.SYNTAX_ERROR)
                .map(this::obstacle);
    }

    private Obstacle obstacle(SqlFailure syntaxError) {
        Flavour flavour = downstream.flavour();
        String place = syntaxError.describe().replaceFirst(".*? near ", "near ");
        return Obstacle.of(
                "is not valid in the downstream's %s %s, %s".formatted(flavour.product(), flavour.version(), place),
                "give such an object a definition upstream that both versions take, or leave it out of the filter");
    }
}
