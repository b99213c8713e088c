package io.drainer.mysql.sink.plan;

import static io.drainer.mysql.sink.plan.LinkedTables.CHILD;
import static io.drainer.mysql.sink.plan.LinkedTables.COLUMNS;
import static io.drainer.mysql.sink.plan.LinkedTables.ID;
import static io.drainer.mysql.sink.plan.LinkedTables.OTHER;
import static io.drainer.mysql.sink.plan.LinkedTables.PARENT;
import static io.drainer.mysql.sink.plan.LinkedTables.PARENT_ID;
import static io.drainer.mysql.sink.plan.LinkedTables.UNIQUE;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import io.drainer.mysql.sink.plan.TableKeys.Comparison;
import io.drainer.mysql.sink.plan.WriteStep.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** {@link LinkedTables} with random keys, which run random statements and log them as a server would. */
final class RandomUpstream {
    record Logged(int table, RowChange change, boolean foreignKeysActed) {}

    private static final TableKeys.Key BY_UNIQUE_VALUE = new TableKeys.Key(List.of(UNIQUE), Comparison.EXACT);
    private static final List<Kind> MIX = List.of(Kind.INSERT, Kind.INSERT, Kind.UPDATE, Kind.UPDATE, Kind.DELETE);

    final List<TableKeys> keys;
    final LinkedTables tables;

    private final Random random;
    private final boolean linked;
    /** As MySQL 9.6 does. */
    private final boolean logsCascades;
    /** With few values most changes depend on each other, and with many most can run ahead. */
    private final int values;

    RandomUpstream(Random random) {
        this.random = random;
        this.linked = random.nextInt(3) == 0;
        this.logsCascades = random.nextInt(3) == 0;
        this.values = 4 << random.nextInt(3);
        this.keys = List.of(anyKeys(PARENT), anyKeys(CHILD));
        this.tables = new LinkedTables(keys);
        run(random.nextInt(20));
    }

    static TableKeys.Links links(int table, boolean linked) {
        TableName child = new TableName("shop", "child");
        boolean cascades = linked && table == PARENT;
        return new TableKeys.Links(
                table == PARENT ? new TableName("shop", "parent") : child,
                linked,
                cascades,
                cascades ? List.of(ID) : List.of(),
                cascades ? Set.of(child) : Set.of());
    }

    private TableKeys anyKeys(int table) {
        TableKeys.Key identity = (linked && table == PARENT) || random.nextInt(5) > 0
                ? new TableKeys.Key(List.of(ID), random.nextInt(3) == 0 ? Comparison.LOOSE : Comparison.EXACT)
                : null;
        List<TableKeys.Key> others = Stream.of(
                        BY_UNIQUE_VALUE,
                        new TableKeys.Key(List.of(UNIQUE), Comparison.LOOSE),
                        new TableKeys.Key(List.of(UNIQUE, OTHER), Comparison.EXACT),
                        new TableKeys.Key(List.of(), Comparison.OPAQUE))
                .filter(key -> random.nextInt(5) == 0)
                .toList();
        OptionalInt counter = List.of(OptionalInt.empty(), OptionalInt.of(ID), OptionalInt.of(OTHER))
                .get(random.nextInt(3));
        return new TableKeys(identity, others, counter, List.of(), links(table, linked));
    }

    /** Tries so many statements, and returns the log of those that succeed. */
    List<Logged> run(int statements) {
        List<Logged> log = new ArrayList<>();
        for (int count = 0; count < statements; count++) {
            tryStatement(log);
        }
        return log;
    }

    private void tryStatement(List<Logged> log) {
        int table = random.nextInt(2);
        List<Row> rows = tables.rows(table);
        Kind kind = rows.isEmpty() ? Kind.INSERT : MIX.get(random.nextInt(MIX.size()));
        Row written = anyValues(kind);
        Row old = kind == Kind.INSERT ? written : rows.get(random.nextInt(rows.size()));
        boolean foreignKeyChecks = random.nextInt(5) > 0;
        boolean cascades = foreignKeyChecks && kind != Kind.INSERT && linked && table == PARENT;
        List<Row> children = cascades ? tables.childrenOf(old) : List.of();
        if (!tables.apply(table, kind, old, written, foreignKeyChecks)) {
            return;
        }
        boolean acted = foreignKeyChecks && !logsCascades;
        log.add(new Logged(table, image(table, kind, old, written), acted));

        List<RowChange> ofChildren = new ArrayList<>();
        Row moved = only(PARENT_ID, written.get(ID));
        children.forEach(child -> ofChildren.add(image(CHILD, kind, child, moved)));
        if (logsCascades) {
            ofChildren.forEach(change -> log.add(new Logged(CHILD, change, false)));
        }
        if (kind == Kind.DELETE && random.nextBoolean()) {
            // "DELETE parent, child" logs the children as it has read them, although the cascade has taken them.
            ofChildren.forEach(change -> log.add(new Logged(CHILD, change, acted)));
        }
    }

    /** An update sets a third of the columns, and now and then an insert leaves one to its default. */
    private Row anyValues(Kind kind) {
        Value[] row = new Value[COLUMNS];
        Arrays.setAll(
                row,
                column -> (kind == Kind.UPDATE ? random.nextInt(3) > 0 : random.nextInt(30) == 0)
                        ? Value.ABSENT
                        : column != ID && random.nextInt(6) == 0
                                ? Value.NULL
                                : new Value.Signed(random.nextInt(values)));
        return new Row(row);
    }

    /** A full image or a minimal one. The upstream's primary key may be another than the downstream's. */
    private RowChange image(int table, Kind kind, Row old, Row written) {
        if (kind == Kind.INSERT) {
            return new RowChange.Insert(written);
        }
        boolean minimal = keys.get(table).identity() != null && random.nextInt(4) == 0;
        boolean otherKey = keys.get(table).others().contains(BY_UNIQUE_VALUE) && old.get(UNIQUE) != Value.NULL;
        int key = otherKey && random.nextBoolean() ? UNIQUE : ID;
        Row before = minimal ? only(key, old.get(key)) : old;
        return kind == Kind.DELETE
                ? new RowChange.Delete(before)
                : new RowChange.Update(before, minimal ? written : WriteStep.overlay(old, written));
    }

    private static Row only(int place, Value value) {
        Value[] row = new Value[COLUMNS];
        Arrays.setAll(row, column -> column == place ? value : Value.ABSENT);
        return new Row(row);
    }
}
