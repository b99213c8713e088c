package io.drainer.engine.check;

import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.mapping.FilterSettings;
import io.drainer.model.error.Phrases;
import io.drainer.mysql.checks.Wording;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.spi.Check;
import io.drainer.spi.CheckName;
import io.drainer.spi.Verdict;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A rule that matches nothing is often a typing error, but its table may be yet to come. A first copy cannot wait for that:
 * it would copy nothing, and count as a finished migration.
 *
 * @param copied the upstream, if the node begins with a first copy
 */
public record FilterCheck(
        Filter filter,
        FilterSettings settings,
        Inventory inventory,
        @Nullable CheckedServer copied) implements Check {
    private static final String FIX =
            "correct the rules under [syncer], or grant SELECT on tables that the upstream account cannot see";

    @Override
    public Verdict judge() {
        List<String> absent = copied == null ? List.of() : absent(copied.databases());
        if (!absent.isEmpty()) {
            return Verdict.fail(
                    "there is nothing to copy for " + Phrases.list(absent),
                    FIX + "; if they are yet to be created, set " + Wording.waiver(CheckName.FILTER));
        }
        List<String> unmatched = filter.unmatchedDoRules(inventory.upstreamTables());
        if (!unmatched.isEmpty()) {
            return Verdict.warn("no upstream table matches " + Phrases.list(unmatched), FIX);
        }
        return inventory.members().isEmpty()
                ? Verdict.warn("no upstream table matches the filter", FIX)
                : Verdict.pass(
                        "the filter takes " + Phrases.count(inventory.members().size(), "table"));
    }

    /** A database without tables is no typing error. A pattern may be meant for later tables, as long as the filter as a whole takes something. */
    private List<String> absent(List<String> databases) {
        List<TableName> existing = new ArrayList<>(inventory.upstreamTables());
        databases.forEach(name -> existing.add(new TableName(name, "")));
        if (inventory.members().isEmpty() && databases.stream().noneMatch(filter::takesDatabaseWhole)) {
            return filter.unmatchedDoRules(existing);
        }
        FilterSettings names = new FilterSettings(
                settings.doDatabases().stream().filter(Inventory::isPlainName).toList(),
                settings.doTables().stream()
                        .filter(rule -> Inventory.isPlainName(rule.schema()) && Inventory.isPlainName(rule.table()))
                        .toList(),
                List.of(),
                List.of(),
                List.of(),
                false,
                true);
        return new Filter(names, filter.dialect()).unmatchedDoRules(existing);
    }
}
