package io.drainer.mysql.checks.table;

import io.drainer.checkpoint.TableName;
import io.drainer.model.error.Phrases;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.TableKind;
import io.drainer.model.table.UniqueKey;
import io.drainer.mysql.checks.backlog.Backlog;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.checks.facts.TablePair;
import io.drainer.mysql.server.Trait;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Names the tables that only MariaDB can hold, where the downstream is another server. Those that the node is still to create
 * are judged with the other definitions, and one that the user has made downstream by whether it fits.
 */
public final class TableKindsCheck implements Check {
    private final Sides sides;
    private final List<TableName> sequences = new ArrayList<>();
    private final Map<TableName, List<String>> absent = new TreeMap<>();

    public TableKindsCheck(Sides sides) {
        this.sides = sides;
    }

    /** Whether the upstream can have tables of kinds that the downstream cannot. */
    public boolean applies() {
        return sides.upstream() != null
                && sides.upstream().has(Trait.MARIADB_GRAMMAR)
                && !sides.downstream().has(Trait.MARIADB_GRAMMAR);
    }

    /** To be called for every table before the verdict. */
    public void examine(TablePair pair) {
        TableDefinition table = pair.upstream();
        if (table == null || !applies()) {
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
        String product = sides.downstream().session().flavour().product();
        return problems.isEmpty()
                ? Verdict.pass("no table is of a kind that %s lacks".formatted(product))
                : sides.startup()
                        .foreseen(
                                "%s has nothing like these: %s".formatted(product, Phrases.list(problems, "; ")),
                                "leave them out with [[syncer.ignore-table]]; or change them upstream to what both servers have"
                                        + " (InnoDB, AUTO_INCREMENT, CHAR or BINARY, a key on a prefix), and copy them");
    }
}
