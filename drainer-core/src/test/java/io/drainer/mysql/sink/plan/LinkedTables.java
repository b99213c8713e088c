package io.drainer.mysql.sink.plan;

import io.drainer.model.Row;
import io.drainer.model.Value;
import io.drainer.mysql.sink.plan.TableKeys.Comparison;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A parent and a child table in memory, which refuse what a server would. A row is (id, unique value, parent's id, other).
 * Under a loose key, values collide if they are equal modulo {@link #LOOSE}, as letters do under a collation.
 */
final class LinkedTables {
    static final int PARENT = 0;
    static final int CHILD = 1;
    static final int COLUMNS = 4;
    static final int LOOSE = 4;

    private static final int ID = 0;
    private static final int PARENT_ID = 2;

    private final List<TableKeys> keys;
    private final List<List<Row>> rows = List.of(new ArrayList<>(), new ArrayList<>());

    LinkedTables(List<TableKeys> keys) {
        this.keys = keys;
    }

    LinkedTables copy() {
        LinkedTables copy = new LinkedTables(keys);
        copy.rows.get(PARENT).addAll(rows(PARENT));
        copy.rows.get(CHILD).addAll(rows(CHILD));
        return copy;
    }

    List<Row> rows(int table) {
        return rows.get(table);
    }

    /** Returns false, and changes nothing, where the server would fail or count other rows than expected. */
    boolean apply(int table, WriteStep.Kind kind, Row before, Row after, boolean cascades) {
        Row old = kind == WriteStep.Kind.INSERT ? null : find(table, before);
        if (kind == WriteStep.Kind.PRESENT) {
            return old != null;
        }
        if (kind == WriteStep.Kind.ABSENT || (kind != WriteStep.Kind.INSERT && old == null)) {
            return kind == WriteStep.Kind.ABSENT && old == null;
        }
        Row next = kind == WriteStep.Kind.DELETE ? null : old == null ? after : WriteStep.overlay(old, after);
        List<Row> others = new ArrayList<>(rows(table));
        others.remove(old);
        if (next != null && others.stream().anyMatch(other -> collide(table, other, next))) {
            return false;
        }
        rows(table).remove(old);
        if (next != null) {
            rows(table).add(next);
        }
        if (cascades && old != null && keys.get(table).links().cascadesOnDelete()) {
            cascade(old.get(ID), next);
        }
        return true;
    }

    private void cascade(Value id, @Nullable Row parent) {
        if (parent == null) {
            rows(CHILD).removeIf(child -> child.get(PARENT_ID).equals(id));
        } else {
            Row moved = new Row(Value.ABSENT, Value.ABSENT, parent.get(ID), Value.ABSENT);
            rows(CHILD).replaceAll(child -> child.get(PARENT_ID).equals(id) ? WriteStep.overlay(child, moved) : child);
        }
    }

    private @Nullable Row find(int table, Row image) {
        TableKeys.Key identity = keys.get(table).identity();
        return rows(table).stream()
                .filter(row -> identity == null ? row.equals(image) : collide(identity, row, image))
                .findFirst()
                .orElse(null);
    }

    private boolean collide(int table, Row one, Row other) {
        TableKeys.Key identity = keys.get(table).identity();
        return (identity != null && collide(identity, one, other))
                || keys.get(table).others().stream().anyMatch(key -> collide(key, one, other));
    }

    /** An opaque key is on the last column, which it does not name. */
    private static boolean collide(TableKeys.Key key, Row one, Row other) {
        List<Integer> columns = key.comparison() == Comparison.OPAQUE ? List.of(COLUMNS - 1) : key.columns();
        return columns.stream()
                .allMatch(column -> one.get(column) instanceof Value.Signed left
                        && other.get(column) instanceof Value.Signed right
                        && (key.comparison() == Comparison.EXACT
                                ? left.equals(right)
                                : left.value() % LOOSE == right.value() % LOOSE));
    }
}
