package io.drainer.mysql.verify;

import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;
import io.drainer.spi.verify.Pairing;

/** What can be compared between two servers. Both sides ask, so that they leave out the same. */
record ServerPair(Flavour upstream, Flavour downstream) {
    static ServerPair of(Pairing pairing) {
        return new ServerPair(Flavour.of(pairing.upstreamVersion()), Flavour.of(pairing.downstreamVersion()));
    }

    /** MySQL 8 and later print a table in nearly the same words, and a node passes it on as it is. */
    boolean areMySql8() {
        return bothHave(Trait.DATA_DICTIONARY);
    }

    boolean areOfOneFamily() {
        return upstream.product().equals(downstream.product());
    }

    /** Such servers print an expression in the same way. */
    boolean areOfOneSeries() {
        return upstream.series().equals(downstream.series());
    }

    /** Whether both tell the members of an ENUM or SET that they print with a question mark, to an account that only reads. */
    boolean knowsMembers() {
        return bothHave(Trait.WITH_CLAUSES);
    }

    /** TiDB only imitates MySQL's SQL, and has rules of its own. */
    boolean endsInTidb() {
        return !downstream.has(Trait.MYSQL_PARSER);
    }

    /** Whether a query can list the SQL type of each value in a document. */
    boolean knowsJsonTypes() {
        return bothHave(Trait.JSON_INNER_TYPES) && bothHave(Trait.JSON_TABLE);
    }

    boolean keepsSignOfZero() {
        return downstream.has(Trait.NEGATIVE_ZERO);
    }

    boolean bothHave(Trait trait) {
        return upstream.has(trait) && downstream.has(trait);
    }
}
