package io.drainer.mysql.checks.table;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import com.google.common.collect.Table;
import com.google.common.collect.TreeBasedTable;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.CopyRules;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.Phrases;
import io.drainer.model.table.Shape;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.checks.backlog.Backlog.Answer;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.checks.facts.TablePair;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Verdict;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Whether each table is there downstream and takes the upstream's rows. A difference is no fault while DDL that accounts
 * for it is still to be applied, and is only a warning if that cannot be found out.
 */
public final class TablesCheck implements Check {
    private static final String FIX =
            "load or alter those tables downstream, so that they are as the upstream's were at the"
                    + " node's position; or leave them out with [[syncer.ignore-table]]";

    /** {@code excuse} may search the binlog, and so has to wait until all definitions have been read. */
    private record Difference(TableName target, String what, Supplier<Answer> excuse) {}

    private final Sides sides;
    private final CheckedServer downstream;
    private final ColumnComparison columns;
    private final ListMultimap<TableName, TableName> sources = LinkedListMultimap.create();
    private final List<Difference> differences = new ArrayList<>();

    /** The targets of which neither side has a definition. They may be views. */
    private final List<TableName> undefined = new ArrayList<>();

    /** For each merged table that a copy will create, the different shapes of its sources, each with the first that has it. */
    private final Map<TableName, Map<Shape, TableName>> merges = new HashMap<>();

    public TablesCheck(Sides sides) {
        this.sides = sides;
        this.downstream = sides.downstream();
        this.columns = new ColumnComparison(sides);
    }

    /** To be called for every table before the verdict. Keeps nothing of a pair that fits. */
    public void compare(TablePair table) {
        TableName target = table.target();
        sources.put(target, table.source());
        if (!isVisible(target)) {
            return;
        }
        TableDefinition from = table.upstream();
        TableDefinition to = table.downstream();
        if (sides.startup().awaitsCopy(target)) {
            if (from != null) {
                compareForCopy(table, from);
            }
        } else if (from != null && to != null) {
            compareForStream(table, from, to);
        } else if (from != null) {
            differences.add(missing(target));
        } else if (to == null) {
            undefined.add(target);
        }
    }

    /** A copy is of the present, so no DDL excuses anything. */
    private void compareForCopy(TablePair table, TableDefinition from) {
        TableName target = table.target();
        TableDefinition to = table.downstream();
        if (to != null && !sides.copyReplaces(table.source(), target)) {
            Shape.obstacle(from, to, sides.logsNames(), sides.logsBareRows())
                    .or(() -> columns.obstacle(from, to))
                    .ifPresent(what -> differences.add(new Difference(target, what, () -> Answer.NONE)));
        } else if (sides.filter().rulesFor(table.source()).isMerged()) {
            merges.computeIfAbsent(target, unused -> new LinkedHashMap<>())
                    .putIfAbsent(Shape.of(from, sides.logsBareRows()), table.source());
        }
    }

    private void compareMerged(TableName target, Map<Shape, TableName> shapes) {
        Shape model = CopyRules.model(
                shapes.keySet(),
                (rows, table) -> rows.misfitIn(table, sides.logsNames()).isEmpty());
        shapes.forEach((shape, source) -> shape.misfitIn(model, sides.logsNames())
                .map(what -> "%s would be made like %s, and not fit the upstream's %s: %s"
                        .formatted(target, shapes.get(model), source, what))
                .ifPresent(what -> differences.add(new Difference(target, what, () -> Answer.NONE))));
    }

    private void compareForStream(TablePair table, TableDefinition from, TableDefinition to) {
        TableName target = table.target();
        Shape.obstacle(from, to, sides.logsNames(), sides.logsBareRows()).ifPresent(what -> {
            // No row would show this difference, so it takes DDL on the very columns to account for it.
            TableName source = table.source();
            Shape now = Shape.of(from, sides.logsBareRows());
            Shape shape = Shape.of(to, sides.logsBareRows());
            differences.add(
                    new Difference(target, what, () -> sides.backlog().onShape(source, now, shape, sides.logsNames())));
        });
        columns.obstacle(from, to).ifPresent(what -> differences.add(mendable(target, what)));
    }

    private Difference missing(TableName target) {
        return mendable(target, "the downstream has no table " + target);
    }

    /** DDL on any of the tables that are merged into one changes it. */
    private Difference mendable(TableName target, String what) {
        return new Difference(target, what, () -> sides.backlog().onAny(sources.get(target)));
    }

    @Override
    public Verdict judge() {
        merges.forEach(this::compareMerged);
        Set<TableName> views = downstream.tablesWhere(
                "table_type <> 'BASE TABLE' AND table_schema",
                undefined.stream().map(TableName::schema));
        undefined.stream()
                .filter(target -> !views.contains(downstream.fold(target)))
                .forEach(target -> differences.add(missing(target)));
        Table<Answer, TableName, String> found = TreeBasedTable.create();
        for (Difference difference : differences) {
            found.row(difference.excuse().get()).putIfAbsent(difference.target(), difference.what());
        }
        if (found.containsRow(Answer.NONE)) {
            return Verdict.fail(
                    ErrorCode.TABLE_MISMATCH,
                    Phrases.list(found.row(Answer.NONE).values(), "; "),
                    FIX);
        }
        if (found.containsRow(Answer.UNKNOWN)) {
            String doubtful = Phrases.list(found.row(Answer.UNKNOWN).values(), "; ");
            return Verdict.warn(doubtful + "; the node will stop unless DDL that is still to come mends that", FIX);
        }
        Set<TableName> hidden = Sets.filter(sources.keySet(), target -> !isVisible(target));
        if (!hidden.isEmpty()) {
            return Verdict.warn(
                    "the downstream account may not see " + Phrases.list(hidden),
                    "grant what downstream-privileges lists");
        }
        if (!found.containsRow(Answer.PENDING)) {
            return Verdict.pass("no downstream table is missing or incompatible");
        }
        String pending = Phrases.list(found.row(Answer.PENDING).keySet());
        return sides.syncsDdl()
                ? Verdict.pass("DDL is still to be applied to " + pending + "; the other tables fit")
                : Verdict.warn(
                        "sync-ddl is false, and after the node's position the upstream has changed " + pending,
                        "make the same change downstream when the node stops at it");
    }

    private boolean isVisible(TableName target) {
        return downstream.grants().has("SELECT", target);
    }
}
