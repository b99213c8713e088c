package io.drainer.mysql.sink.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.model.Row;
import io.drainer.model.Value;
import io.drainer.mysql.sink.plan.TableKeys.Comparison;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A parent and a child table in memory, which refuse what a server would. A row is (id, unique value, parent's id, other).
 * Under a loose key, each even value collides with the next, as the two cases of a letter do under a collation.
 */
final class LinkedTables {
    static final int PARENT = 0;
    static final int CHILD = 1;

    static final int ID = 0;
    static final int UNIQUE = 1;
    static final int PARENT_ID = 2;
    static final int OTHER = 3;
    static final int COLUMNS = 4;

    private static final Row DEFAULTS =
            new Row(Collections.nCopies(COLUMNS, new Value.Signed(0)).toArray(new Value[0]));

    private final List<TableKeys> keys;
    private final List<List<Row>> rows = List.of(new ArrayList<>(), new ArrayList<>());
    /** The highest number that each table's AUTO_INCREMENT column has ever held. */
    private final long[] counters = new long[2];

    LinkedTables(List<TableKeys> keys) {
        this.keys = keys;
    }

    LinkedTables copy() {
        LinkedTables copy = new LinkedTables(keys);
        for (int table : List.of(PARENT, CHILD)) {
            copy.rows(table).addAll(rows(table));
            copy.counters[table] = counters[table];
        }
        return copy;
    }

    /** In the order in which they were inserted. */
    List<Row> rows(int table) {
        return rows.get(table);
    }

    List<Row> childrenOf(Row parent) {
        return rows(CHILD).stream()
                .filter(child -> child.get(PARENT_ID).equals(parent.get(ID)))
                .toList();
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
        Row next = kind == WriteStep.Kind.DELETE ? null : WriteStep.overlay(old == null ? DEFAULTS : old, after);
        List<Row> others = new ArrayList<>(rows(table));
        others.remove(old);
        if (next != null && others.stream().anyMatch(other -> collide(table, other, next))) {
            return false;
        }
        int place = old == null ? others.size() : rows(table).indexOf(old);
        rows(table).remove(old);
        if (next != null) {
            rows(table).add(place, next);
            keys.get(table).counter().ifPresent(column -> count(table, next.get(column)));
        }
        if (cascades && old != null && keys.get(table).links().cascadesOnDelete()) {
            cascade(old.get(ID), next);
        }
        return true;
    }

    void assertSameAs(LinkedTables upstream) {
        for (int table : List.of(PARENT, CHILD)) {
            if (keys.get(table).identity() == null) {
                assertThat(rows(table)).as("keyless rows under %s", keys).isEqualTo(upstream.rows(table));
            } else {
                assertThat(rows(table))
                        .as("rows under %s", keys)
                        .containsExactlyInAnyOrderElementsOf(upstream.rows(table));
            }
        }
        assertThat(counters).as("counters under %s", keys).isEqualTo(upstream.counters);
    }

    private void count(int table, Value value) {
        if (value instanceof Value.Signed number) {
            counters[table] = Math.max(counters[table], number.value());
        }
    }

    private void cascade(Value id, @Nullable Row parent) {
        if (parent == null) {
            rows(CHILD).removeIf(child -> child.get(PARENT_ID).equals(id));
        } else {
            Row moved = new Row(Value.ABSENT, Value.ABSENT, parent.get(ID), Value.ABSENT);
            rows(CHILD).replaceAll(child -> child.get(PARENT_ID).equals(id) ? WriteStep.overlay(child, moved) : child);
        }
    }

    /** By its key, or else by all that the image holds. */
    private @Nullable Row find(int table, Row image) {
        TableKeys.Key identity = keys.get(table).identity();
        return rows(table).stream()
                .filter(row -> (identity != null && image.has(ID)) ? collide(identity, row, image) : fits(row, image))
                .findFirst()
                .orElse(null);
    }

    private static boolean fits(Row row, Row image) {
        return IntStream.range(0, COLUMNS)
                .allMatch(column -> !image.has(column) || image.get(column).equals(row.get(column)));
    }

    private boolean collide(int table, Row one, Row other) {
        TableKeys.Key identity = keys.get(table).identity();
        return (identity != null && collide(identity, one, other))
                || keys.get(table).others().stream().anyMatch(key -> collide(key, one, other));
    }

    /** An opaque key is on the last column, which it does not name. */
    private static boolean collide(TableKeys.Key key, Row one, Row other) {
        List<Integer> columns = key.comparison() == Comparison.OPAQUE ? List.of(OTHER) : key.columns();
        return columns.stream()
                .allMatch(column -> one.get(column) instanceof Value.Signed left
                        && other.get(column) instanceof Value.Signed right
                        && (key.comparison() == Comparison.EXACT
                                ? left.equals(right)
                                : left.value() / 2 == right.value() / 2));
    }
}
