package io.drainer.mysql.sink.rows;

import static java.util.Objects.requireNonNull;

import io.drainer.model.Row;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.Engine;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.sink.plan.Plan;
import io.drainer.mysql.sink.plan.WriteStep;
import io.drainer.spi.WriteMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Chooses the statements for each group of a {@link Plan}. */
final class GroupWriter {
    /** With fewer rows, a join costs more than single updates do. */
    private static final int MIN_JOINED_ROWS = 3;

    private final Script script;
    private final WriteMode mode;
    private final RangeStatements ranges;
    private final BulkStatements bulk;
    private final RowStatements single;
    private final RowChecks checks;
    /** TiDB has a fast path for an update by key, and may answer a join with a scan of the table. */
    private final boolean joinsUpdates;

    private boolean foreignKeysOn;
    private boolean usualSettingsOn;

    GroupWriter(Script script, WriteMode mode) {
        this.script = script;
        this.mode = mode;
        this.joinsUpdates = script.dialect.has(Trait.MYSQL_OPTIMIZER);
        this.ranges = new RangeStatements(script);
        this.bulk = new BulkStatements(script);
        this.checks = new RowChecks(script);
        this.single = new RowStatements(script, checks);
    }

    void write(List<Plan.Group<Target>> groups) {
        for (Plan.Group<Target> group : groups) {
            // The upstream's FEDERATED table has passed the change on to the server that ours would send it to again.
            if (group.table().engine != Engine.FEDERATED) {
                write(group);
            }
            if (script.isOneByOne() && group.kind() != WriteStep.Kind.PRESENT) {
                script.endChange();
            }
        }
        switchForeignKeys(false);
    }

    private void write(Plan.Group<Target> group) {
        Target table = group.table();
        if (mode == WriteMode.REPLAY && table.engine != Engine.BLACKHOLE) {
            requireReplayable(group);
        }
        if (table.computed.divides() && !usualSettingsOn) {
            script.add(SqlText.of(table.settings.setUsual()));
            usualSettingsOn = true;
        }
        switchForeignKeys(group.cascades());
        boolean exact = mode == WriteMode.EXACT;
        switch (group.kind()) {
            case PRESENT -> checks.requirePresent(table, exact ? group.steps() : List.of());
            case INSERT -> insert(table, group.steps(), !exact);
            case DELETE -> delete(table, group.steps(), exact ? 1 : Script.ANY_COUNT);
            case ABSENT -> delete(table, group.steps(), exact ? 0 : Script.ANY_COUNT);
            case UPDATE -> {
                // Written anew, the row of a MERGE table would go to another member.
                if (exact || group.cascades() || table.engine == Engine.MERGE) {
                    update(table, group.steps());
                } else {
                    overwrite(table, group.steps());
                }
            }
        }
    }

    private void switchForeignKeys(boolean on) {
        if (on != foreignKeysOn) {
            script.add(SqlText.of(on ? "SET foreign_key_checks=1" : "SET foreign_key_checks=0"));
            foreignKeysOn = on;
        }
    }

    private static void requireReplayable(Plan.Group<Target> group) {
        Target table = group.table();
        boolean writes = group.kind() == WriteStep.Kind.INSERT || group.kind() == WriteStep.Kind.UPDATE;
        String obstacle = table.identity.isEmpty()
                ? "the table has no key"
                : group.cascades()
                        ? "it cascades through a foreign key"
                        : group.steps().stream()
                                        .anyMatch(step -> !table.hasIdentity(step.before())
                                                || (writes && !table.isWhole(step.after())))
                                ? "it holds only part of its row"
                                : null;
        if (obstacle != null) {
            throw new DrainerException(
                    ErrorCode.REPLAY_UNSAFE,
                    "a change to %s may have been applied before, and cannot safely be applied twice because %s"
                            .formatted(table.name, obstacle),
                    "see how far the downstream has got ('drainer checkpoint show' gives the range in doubt), and state that with 'drainer checkpoint set'");
        }
    }

    private void insert(Target table, List<WriteStep> steps, boolean replace) {
        // Without a key, the order of the rows shows once an ALTER numbers them. So only neighbours share a statement.
        boolean ordered = table.identity.isEmpty();
        Map<List<TargetColumn>, List<WriteStep>> byColumns = new LinkedHashMap<>();
        List<TargetColumn> lastColumns = List.of();
        List<WriteStep> alike = new ArrayList<>();
        for (WriteStep step : steps) {
            Row row = step.after();
            List<TargetColumn> columns = table.isWhole(row)
                    ? table.writable
                    : table.writable.stream()
                            .filter(column -> row.has(column.place))
                            .toList();
            boolean alone = single.needsOwnStatement(table, row);
            if (ordered && (alone || !columns.equals(lastColumns))) {
                flushInserts(table, byColumns, replace);
            }
            if (alone) {
                single.insert(table, columns, row, replace);
                continue;
            }
            if (byColumns.isEmpty() || !columns.equals(lastColumns)) {
                alike = byColumns.computeIfAbsent(columns, unused -> new ArrayList<>());
                lastColumns = columns;
            }
            alike.add(step);
        }
        flushInserts(table, byColumns, replace);
    }

    private void flushInserts(Target table, Map<List<TargetColumn>, List<WriteStep>> byColumns, boolean replace) {
        byColumns.forEach((columns, alike) -> {
            bulk.insert(table, columns, alike, replace);
            checks.requireComputedAsLogged(table, alike);
        });
        byColumns.clear();
    }

    private void delete(Target table, List<WriteStep> steps, int countPerRow) {
        List<WriteStep> counted = new ArrayList<>(steps.size());
        List<WriteStep> exposed = new ArrayList<>();
        boolean shares = steps.size() > 1 && table.hasListableKey && !table.computed.readsSession();
        for (WriteStep step : steps) {
            if (shares && table.findsInBulk(step.before())) {
                (step.isExposed() ? exposed : counted).add(step);
            } else if (step.isExposed()) {
                single.delete(table, step.before(), Script.ANY_COUNT, table.nulledByCascade);
            } else {
                single.delete(table, step.before(), countPerRow, List.of());
            }
        }
        bulk.delete(table, ranges.delete(table, counted, countPerRow), countPerRow);
        bulk.delete(table, ranges.delete(table, exposed, Script.ANY_COUNT), Script.ANY_COUNT);
    }

    private void update(Target table, List<WriteStep> steps) {
        Map<List<TargetColumn>, List<WriteStep>> byColumns = new LinkedHashMap<>();
        for (WriteStep step : steps) {
            List<TargetColumn> columns = columnsToSet(table, step);
            if (!table.findsInBulk(step.before())
                    || !Target.holdsAll(step.after(), columns)
                    || single.needsOwnStatement(table, step.after())) {
                single.update(table, columns, step);
            } else {
                byColumns.computeIfAbsent(columns, unused -> new ArrayList<>()).add(step);
            }
        }
        // Rows with a rare set of changed columns share one statement, which sets what any of them changed.
        Set<TargetColumn> union = new LinkedHashSet<>();
        List<WriteStep> rare = new ArrayList<>();
        byColumns.forEach((columns, alike) -> {
            if (alike.size() < MIN_JOINED_ROWS && alike.stream().allMatch(step -> table.isWhole(step.after()))) {
                union.addAll(columns);
                rare.addAll(alike);
            } else {
                update(table, columns, alike);
            }
        });
        update(table, List.copyOf(union), rare);
    }

    private void update(Target table, List<TargetColumn> columns, List<WriteStep> steps) {
        if (joinsUpdates && steps.size() >= MIN_JOINED_ROWS) {
            bulk.update(table, columns, ranges.update(table, columns, steps));
            checks.requireComputedAsLogged(table, steps);
        } else {
            steps.forEach(step -> single.update(table, columns, step));
        }
    }

    /** Those that changed, and those that the server would change by itself if they were left out. Never none. */
    private static List<TargetColumn> columnsToSet(Target table, WriteStep step) {
        List<TargetColumn> columns = new ArrayList<>();
        for (TargetColumn column : table.writable) {
            if (column.definition.autoUpdated() || isChanged(column, step)) {
                columns.add(column);
            }
        }
        if (!table.computed.dependent().isEmpty()
                && table.computed.dependent().stream().anyMatch(column -> isChanged(column, step))) {
            // An input may have been set to the value that it had, in another zone.
            return table.writable.stream()
                    .filter(column -> columns.contains(column) || step.after().has(column.place))
                    .toList();
        }
        // An update that changes nothing is still sent, to prove that its row is there.
        return columns.isEmpty() ? table.writable.subList(0, 1) : columns;
    }

    private static boolean isChanged(TargetColumn column, WriteStep step) {
        Value value = step.after().get(column.place);
        return value != Value.ABSENT && !value.equals(step.before().get(column.place));
    }

    /** Writes whole rows whatever is there. A partial image cannot make a row, so it stays an update. */
    private void overwrite(Target table, List<WriteStep> steps) {
        Map<Boolean, List<WriteStep>> whole =
                steps.stream().collect(Collectors.partitioningBy(step -> table.isWhole(step.after())));
        List<WriteStep> replaced = requireNonNull(whole.get(true));
        delete(
                table,
                replaced.stream().filter(step -> !keepsIdentity(table, step)).toList(),
                Script.ANY_COUNT);
        insert(table, replaced, true);
        update(table, requireNonNull(whole.get(false)));
    }

    private static boolean keepsIdentity(Target table, WriteStep step) {
        return table.hasIdentity(step.before())
                && table.identity.stream()
                        .allMatch(column -> step.before()
                                .get(column.place)
                                .equals(step.after().get(column.place)));
    }
}
