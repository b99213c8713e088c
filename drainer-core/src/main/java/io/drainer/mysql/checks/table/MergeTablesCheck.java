package io.drainer.mysql.checks.table;

import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.error.Phrases;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.ddl.TableFeatures;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/**
 * A write through a MERGE table is logged under that name alone, and a write to a member under the member's. So a node
 * that takes only one of the two misses changes to its rows.
 */
public record MergeTablesCheck(CheckedServer upstream, Inventory inventory, Filter filter) implements Check {
    @Override
    public Verdict judge() {
        List<String> problems = new ArrayList<>();
        for (TableName merge : new TreeSet<>(inventory.merges())) {
            List<String> printed = upstream.session()
                    .tryList("SHOW CREATE TABLE " + SqlText.quote(merge), row -> row.getString(2))
                    .orElse(List.of());
            printed.stream()
                    .flatMap(definition -> TableFeatures.union(definition, merge.schema()).stream())
                    .filter(member -> filter.includes(member) != filter.includes(merge))
                    .forEach(member -> problems.add("%s and its member %s".formatted(merge, member)));
        }
        return problems.isEmpty()
                ? Verdict.pass("no MERGE table is parted from its members")
                : Verdict.fail(
                        "changes would be missed, since the filter takes only one of " + Phrases.list(problems, "; "),
                        "take a MERGE table and all its members, or none of them; or, if one that is left out is never written, set "
                                + CheckName.MERGE_TABLES.waiver());
    }
}
