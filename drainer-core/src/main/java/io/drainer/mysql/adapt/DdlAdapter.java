package io.drainer.mysql.adapt;

import io.drainer.model.Entry;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.Catalog;
import java.util.Map;

/** Restates statements for one downstream. It reads that server's catalog, and changes nothing there. */
public final class DdlAdapter {
    private final CollationMapping collations;

    /** @param collations the user's {@code [syncer.collations]} */
    public DdlAdapter(Session downstream, Map<String, String> collations) {
        this.collations = new CollationMapping(downstream, new Catalog(downstream), collations);
    }

    /** @param sql has the downstream's names, and says what it meant on the server that wrote it */
    public Adaptation adapt(Entry.Sql sql) {
        return Adaptation.of(sql).then(collations::restate);
    }
}
