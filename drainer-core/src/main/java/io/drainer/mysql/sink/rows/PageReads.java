package io.drainer.mysql.sink.rows;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import io.drainer.model.Row;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.mysql.sink.plan.Plan;
import java.util.List;

/**
 * Has the server load the pages that some steps will need, by counting their entries in each index that they touch. Such a
 * query commits by itself, so it locks no row at any isolation level.
 */
final class PageReads {
    /** A query holds up DDL on its table. One that the server answers with a scan after all must not do so for long. */
    private static final int MOST_SECONDS = 5;

    private PageReads() {}

    /** Returns how many entries it has looked up. The session must have no transaction open. */
    static int run(Session session, List<Plan.StepGroup<Target>> groups) {
        ListMultimap<IndexLookup, Row> images =
                MultimapBuilder.linkedHashKeys().arrayListValues().build();
        for (Plan.StepGroup<Target> group : groups) {
            for (IndexLookup index : indexesOf(session, group.table())) {
                group.steps().forEach(step -> images.putAll(index, index.imagesOf(group.kind(), step)));
            }
        }
        if (images.isEmpty()) {
            return 0;
        }
        String select = session.has(Trait.MARIADB_GRAMMAR)
                ? "SET STATEMENT max_statement_time=" + MOST_SECONDS + " FOR SELECT COUNT(*)"
                : "SELECT /*+ MAX_EXECUTION_TIME(" + 1000 * MOST_SECONDS + ") */ COUNT(*)";
        SqlText sql = new SqlText();
        sql.appendEach(
                List.copyOf(images.keySet()), ";", index -> index.appendQuery(sql.append(select), images.get(index)));
        try {
            session.execute(sql);
        } catch (RuntimeException e) {
            // A person may have dropped an index.
            groups.forEach(group -> group.table().lookups = null);
            throw e;
        }
        return images.size();
    }

    /** In a table that cannot roll back, a query would lock the write out. */
    private static List<IndexLookup> indexesOf(Session session, Target table) {
        List<IndexLookup> known = table.lookups;
        if (known == null) {
            known = table.transactional
                    ? IndexLookup.of(table, new Catalog(session).sortedIndexes(table.name))
                    : List.of();
            table.lookups = known;
        }
        return known;
    }
}
