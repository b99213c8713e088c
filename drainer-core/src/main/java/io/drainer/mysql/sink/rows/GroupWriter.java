package io.drainer.mysql.sink.rows;

import static io.drainer.mysql.sink.rows.TargetColumn.select;

import io.drainer.model.Row;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.Engine;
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

/** Chooses the statements for one group of a {@link Plan}. */
final class GroupWriter {
    /** With fewer rows, a join costs more than single updates do. */
    private static final int MIN_JOINED_ROWS = 3;

    private final Script script;
    private final Target table;
    private final IntegerKeyStatements byInteger;
    private final BulkStatements bulk;
    private final RowStatements single;
    private final RowChecks checks;

    GroupWriter(Script script, Target table) {
        this.script = script;
        this.table = table;
        this.byInteger = new IntegerKeyStatements(script, table);
        this.bulk = new BulkStatements(script, table);
        this.checks = new RowChecks(script, table);
        this.single = new RowStatements(script, table, checks);
    }

    void write(Plan.StepGroup<Target> group, WriteMode mode) {
        if (mode == WriteMode.REPLAY && table.engine != Engine.BLACKHOLE) {
            requireReplayable(group);
        }
        if (table.computed.divides()) {
            script.useUsualSettings(table);
        }
        if (group.cascades()) {
            table.cascadeFlaws.requireNone(group.kind());
        }
        script.switchForeignKeys(group.cascades());
        boolean exact = mode == WriteMode.EXACT;
        switch (group.kind()) {
            case PRESENT -> checks.requirePresent(exact ? group.steps() : List.of());
            case INSERT -> insert(group.steps(), !exact);
            case DELETE -> delete(group.steps(), exact ? 1 : Script.ANY_COUNT);
            case ABSENT -> delete(group.steps(), exact ? 0 : Script.ANY_COUNT);
            case UPDATE -> {
                if (!script.dialect.has(Trait.EXACT_NUMBERS)) {
                    group.steps().forEach(new UnnoticedChanges(script, table)::forestall);
                }
                // Written anew, the row of a MERGE table would go to another member.
                if (exact || group.cascades() || table.engine == Engine.MERGE) {
                    update(group.steps());
                } else {
                    overwrite(group.steps());
                }
            }
        }
    }

    private void requireReplayable(Plan.StepGroup<Target> group) {
        boolean writes = group.kind() == WriteStep.Kind.INSERT || group.kind() == WriteStep.Kind.UPDATE;
        if (table.identity.isEmpty()) {
            throw unsafe("the table has no key");
        }
        if (group.cascades()) {
            throw unsafe("it cascades through a foreign key");
        }
        for (WriteStep step : group.steps()) {
            if (!table.hasIdentity(step.before()) || (writes && !table.isWhole(step.after()))) {
                throw unsafe("it holds only part of its row");
            }
        }
    }

    private DrainerException unsafe(String obstacle) {
        return new DrainerException(
                ErrorCode.REPLAY_UNSAFE,
                "a change to %s may have been applied before, and cannot safely be applied twice because %s"
                        .formatted(table.name, obstacle),
                "see how far the downstream has got ('drainer checkpoint show' gives the range in doubt), and state that with 'drainer checkpoint set'");
    }

    private void insert(List<WriteStep> steps, boolean replace) {
        // Without a key, the order of the rows shows once an ALTER numbers them. So only neighbours share a statement.
        boolean ordered = table.identity.isEmpty();
        Map<List<TargetColumn>, List<WriteStep>> byColumns = new LinkedHashMap<>();
        List<TargetColumn> lastColumns = List.of();
        List<WriteStep> alike = new ArrayList<>();
        for (WriteStep step : steps) {
            Row row = step.after();
            List<TargetColumn> columns =
                    table.isWhole(row) ? table.writable : select(table.writable, column -> row.has(column.place));
            boolean alone = single.needsOwnStatement(row);
            if (ordered && (alone || !columns.equals(lastColumns))) {
                flushInserts(byColumns, replace);
            }
            if (alone) {
                single.insert(columns, row, replace);
                continue;
            }
            if (byColumns.isEmpty() || !columns.equals(lastColumns)) {
                alike = byColumns.computeIfAbsent(columns, unused -> new ArrayList<>());
                lastColumns = columns;
            }
            alike.add(step);
        }
        flushInserts(byColumns, replace);
    }

    private void flushInserts(Map<List<TargetColumn>, List<WriteStep>> byColumns, boolean replace) {
        byColumns.forEach((columns, alike) -> {
            bulk.insert(columns, alike, replace);
            checks.requireComputedAsLogged(alike);
        });
        byColumns.clear();
    }

    private void delete(List<WriteStep> steps, int countPerRow) {
        List<WriteStep> counted = new ArrayList<>(steps.size());
        List<WriteStep> exposed = new ArrayList<>();
        boolean shares =
                (steps.size() > 1 || joinsSingleRows()) && table.hasListableKey && !table.computed.readsSession();
        for (WriteStep step : steps) {
            if (shares && table.findsInBulk(step.before())) {
                (step.isExposed() ? exposed : counted).add(step);
            } else if (step.isExposed()) {
                single.delete(step.before(), Script.ANY_COUNT, table.nulledByCascade);
            } else {
                single.delete(step.before(), countPerRow, List.of());
            }
        }
        bulk.delete(byInteger.delete(counted, countPerRow), countPerRow);
        bulk.delete(byInteger.delete(exposed, Script.ANY_COUNT), Script.ANY_COUNT);
    }

    private void update(List<WriteStep> steps) {
        Map<List<TargetColumn>, List<WriteStep>> byColumns = new LinkedHashMap<>();
        for (WriteStep step : steps) {
            List<TargetColumn> columns = columnsToSet(step);
            if (!table.findsInBulk(step.before())
                    || !Target.holdsAll(step.after(), columns)
                    || single.needsOwnStatement(step.after())) {
                single.update(columns, step);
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
                update(columns, alike);
            }
        });
        update(List.copyOf(union), rare);
    }

    private void update(List<TargetColumn> columns, List<WriteStep> steps) {
        // TiDB has a fast path for an update by key, and may answer a join with a scan of the table.
        if (script.dialect.has(Trait.MYSQL_OPTIMIZER) && steps.size() >= (joinsSingleRows() ? 1 : MIN_JOINED_ROWS)) {
            bulk.update(columns, byInteger.update(columns, steps));
            checks.requireComputedAsLogged(steps);
        } else {
            steps.forEach(step -> single.update(columns, step));
        }
    }

    /** See {@link KeyIndex} on why rows that are sent one by one do without a join. */
    private boolean joinsSingleRows() {
        return table.index.needsJoin() && !script.oneByOne;
    }

    /** Those that changed, and those that the server would change by itself if they were left out. Never none. */
    private List<TargetColumn> columnsToSet(WriteStep step) {
        List<TargetColumn> columns = new ArrayList<>();
        for (TargetColumn column : table.writable) {
            if (column.definition.autoUpdated() || isChanged(column, step)) {
                columns.add(column);
            }
        }
        if (!table.computed.dependent().isEmpty()
                && table.computed.dependent().stream().anyMatch(column -> isChanged(column, step))) {
            // An input may have been set to the value that it had, in another zone.
            return select(
                    table.writable,
                    column -> columns.contains(column) || step.after().has(column.place));
        }
        // An update that changes nothing is still sent, to prove that its row is there.
        return columns.isEmpty() ? table.writable.subList(0, 1) : columns;
    }

    private static boolean isChanged(TargetColumn column, WriteStep step) {
        return WriteStep.isChanged(column.place, step.before(), step.after());
    }

    /** Writes whole rows whatever is there. A partial image cannot make a row, so it stays an update. */
    private void overwrite(List<WriteStep> steps) {
        List<WriteStep> whole = new ArrayList<>();
        List<WriteStep> partial = new ArrayList<>();
        steps.forEach(step -> (table.isWhole(step.after()) ? whole : partial).add(step));
        delete(
                whole.stream()
                        .filter(step -> !keepsIdentity(step.before(), step.after()))
                        .toList(),
                Script.ANY_COUNT);
        insert(whole, true);
        update(partial);
    }

    private boolean keepsIdentity(Row before, Row after) {
        return table.hasIdentity(before)
                && table.identity.stream()
                        .allMatch(column -> before.get(column.place).equals(after.get(column.place)));
    }
}
