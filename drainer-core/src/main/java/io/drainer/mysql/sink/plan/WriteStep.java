package io.drainer.mysql.sink.plan;

import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The net effect of one or more changes to a row. */
public final class WriteStep {
    /** What a step does downstream. */
    public enum Kind {
        /** Nothing, but the row must be there. A later step deletes it, unless a cascade does so first. */
        PRESENT,
        INSERT,
        UPDATE,
        DELETE,
        /** The row was inserted and deleted again, so it must not be there. */
        ABSENT
    }

    Kind kind;
    /** Finds the row. For an insert, its first image. */
    Row before;
    /** For a delete, the last image that the row had. */
    Row after;

    /** Whether the downstream's foreign keys must act on it. For all other steps they are switched off. */
    final boolean cascades;

    /** The row's identity before the step; null if the table is keyless, or the image lacks a part of it. */
    final @Nullable KeyValue oldKey;

    int level;
    /** The row's identity once the step is done, if further changes to it may be merged in. */
    @Nullable
    KeyValue openKey;

    boolean changesKey;
    boolean exposed;

    WriteStep(RowChange change, TableKeys keys, boolean foreignKeysActed) {
        if (change instanceof RowChange.Update update) {
            kind = Kind.UPDATE;
            before = update.before();
            after = update.after();
        } else if (change instanceof RowChange.Insert insert) {
            kind = Kind.INSERT;
            before = after = insert.after();
        } else {
            kind = Kind.DELETE;
            before = after = ((RowChange.Delete) change).before();
        }
        oldKey = keys.identity() == null ? null : keys.identity().of(before);
        cascades = foreignKeysActed && keys.cascades(kind, before, after);
    }

    private WriteStep(Row present, int level) {
        this.kind = Kind.PRESENT;
        this.before = this.after = present;
        this.cascades = false;
        this.oldKey = null;
        this.level = level;
    }

    /** The step that requires this one's row to be there as a level begins. */
    WriteStep presentAt(int earlierLevel) {
        return new WriteStep(before, earlierLevel);
    }

    public Row before() {
        return before;
    }

    public Row after() {
        return after;
    }

    /** Whether it is a delete whose row an earlier cascade may have taken, or set to NULL in part. */
    public boolean isExposed() {
        return exposed;
    }

    boolean leavesRow() {
        return kind == Kind.INSERT || kind == Kind.UPDATE;
    }

    /** {@code base} with the values that {@code changes} holds. */
    public static Row overlay(Row base, Row changes) {
        if (isWhole(changes)) {
            return changes;
        }
        Value[] values = new Value[base.size()];
        Arrays.setAll(values, column -> changes.has(column) ? changes.get(column) : base.get(column));
        return new Row(values);
    }

    /** Whether an update gives the column another value, or one where the row's old value is not logged. */
    public static boolean isChanged(int column, Row before, Row after) {
        return after.has(column) && !after.get(column).equals(before.get(column));
    }

    static boolean isWhole(Row row) {
        for (int column = 0; column < row.size(); column++) {
            if (!row.has(column)) {
                return false;
            }
        }
        return true;
    }

    static boolean hasPatch(Row row) {
        for (int column = 0; column < row.size(); column++) {
            if (row.get(column) instanceof Value.JsonPatch) {
                return true;
            }
        }
        return false;
    }
}
