package io.drainer.spi.verify;

import io.drainer.model.Entry;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * What both sides must know of each other, so that they describe their tables and rows in terms that both have.
 *
 * @param upstreamVersion as the server gives it; only the product reads it, or {@code downstreamVersion}
 * @param collations the names of those that the downstream has
 * @param restate gives the statement that a node sends downstream for one of the upstream's. It may use the downstream's session.
 */
public record Pairing(
        String upstreamVersion,
        String downstreamVersion,
        Set<String> collations,
        Function<Entry.Sql, Restated> restate) {
    /** A statement for the downstream. Its obstacles are clauses such as "has ENGINE=Aria, which ...", for which a node would stop. */
    public record Restated(Entry.Sql statement, List<String> obstacles) {}
}
