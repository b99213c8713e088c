package io.drainer.mysql.json;

import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;

/** The servers whose JSON is a type, as far as they differ in the SQL that builds a document. */
enum JsonDialect {
    MYSQL,
    /** It has no JSON_TABLE, no recursive query, no UUID_TO_BIN, and no {@code last} in a path. */
    MYSQL_5_7,
    TIDB;

    static JsonDialect of(Flavour flavour) {
        if (!flavour.has(Trait.JSON_INNER_TYPES)) {
            return TIDB;
        }
        return flavour.has(Trait.JSON_TABLE) ? MYSQL : MYSQL_5_7;
    }
}
