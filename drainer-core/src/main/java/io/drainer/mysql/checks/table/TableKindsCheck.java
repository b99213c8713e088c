package io.drainer.mysql.checks.table;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimap;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.Phrases;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.TableKind;
import io.drainer.model.table.UniqueKey;
import io.drainer.model.table.Unreplicable;
import io.drainer.mysql.checks.backlog.Backlog;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.checks.facts.TablePair;
import io.drainer.mysql.server.Trait;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Startup;
import io.drainer.spi.check.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Names MariaDB's tables that no node can replicate, and those that only another MariaDB can hold. Of the latter, one that the
 * node is still to create is judged with the other definitions, and one that the user has made downstream by whether it fits.
 */
public final class TableKindsCheck implements Check {
    private final Sides sides;
    private final List<TableName> sequences = new ArrayList<>();
    private final Map<TableName, List<String>> absent = new TreeMap<>();

    public TableKindsCheck(Sides sides) {
        this.sides = sides;
    }

    /** For a downstream without tables, which takes any table that the node can read. */
    public static Verdict ofUpstream(CheckedServer upstream, Inventory inventory, Startup startup) {
        return verdict(upstream, inventory, startup, List.of());
    }

    /** To be called for every table before the verdict. */
    public void examine(TablePair pair) {
        TableDefinition table = pair.upstream();
        if (table == null || sides.downstream().has(Trait.MARIADB_GRAMMAR)) {
            return;
        }
        if (table.kind() == TableKind.SEQUENCE) {
            // A table of that name would not do, since it would gain a row with each change.
            sequences.add(pair.source());
        } else if (pair.downstream() == null
                && sides.downstream().grants().has("SELECT", pair.target())
                && !sides.startup().awaitsCopy(pair.target())) {
            List<String> features = ownFeatures(table);
            if (!features.isEmpty()) {
                absent.put(pair.source(), features);
            }
        }
    }

    private static List<String> ownFeatures(TableDefinition table) {
        List<String> features = new ArrayList<>();
        if (table.engine().equalsIgnoreCase("Aria")) {
            features.add("the engine Aria");
        }
        table.columns().stream()
                .filter(column -> column.form().isPrintedBinary())
                .forEach(column -> features.add("the %s column %s".formatted(column.form(), column.name())));
        table.uniqueKeys().stream()
                .filter(UniqueKey::hashed)
                .forEach(key -> features.add("the long unique key " + key.name()));
        return features;
    }

    @Override
    public Verdict judge() {
        List<String> problems = new ArrayList<>();
        sequences.forEach(name -> problems.add(name + " is a sequence"));
        absent.forEach((name, features) -> {
            if (sides.backlog().onAny(List.of(name)) != Backlog.Answer.PENDING) {
                problems.add("%s has %s".formatted(name, String.join(" and ", features)));
            }
        });
        return verdict(sides.requireUpstream(), sides.inventory(), sides.startup(), problems);
    }

    private static Verdict verdict(CheckedServer upstream, Inventory inventory, Startup startup, List<String> lacking) {
        Set<TableName> written = Set.copyOf(Lists.transform(inventory.written(), Inventory.Member::source));
        Multimap<Unreplicable, TableName> refused = LinkedHashMultimap.create();
        Maps.filterKeys(upstream.catalog().unreplicable(), written::contains)
                .forEach((table, reason) -> refused.put(reason, table));
        List<String> problems = new ArrayList<>();
        List<String> remedies = new ArrayList<>();
        refused.asMap().forEach((reason, tables) -> {
            problems.add(
                    "%s%s %s".formatted(tables.size() > 1 ? "each of " : "", Phrases.list(tables), reason.problem));
            remedies.add(reason.remedy);
        });
        if (!lacking.isEmpty()) {
            problems.add("only MariaDB can hold these: " + Phrases.list(lacking, "; "));
            remedies.add(
                    "change them upstream to what both servers have (AUTO_INCREMENT, InnoDB, CHAR or BINARY, a key on a"
                            + " prefix), and copy them; or leave them out with [[syncer.ignore-table]]");
        }
        return problems.isEmpty()
                ? Verdict.pass("every table is of a kind that can be replicated")
                : startup.foreseen(String.join("; ", problems), String.join("; then ", remedies));
    }
}
