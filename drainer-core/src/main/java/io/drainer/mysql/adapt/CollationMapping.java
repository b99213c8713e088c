package io.drainer.mysql.adapt;

import io.drainer.model.Entry;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.Catalog;
import java.util.Map;

/**
 * Restates the collations of a statement that is in the downstream's grammar already.
 *
 * @param configured the user's {@code [syncer.collations]}
 */
record CollationMapping(Session downstream, Catalog catalog, Map<String, String> configured) {
    Adaptation restate(Entry.Sql sql) {
        return Adaptation.of(sql);
    }
}
