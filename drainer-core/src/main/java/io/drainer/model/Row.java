package io.drainer.model;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A row image: one value for each column of its {@link TableLayout}. */
public final class Row {
    private final Value[] values;

    /** Takes the array over; the caller must not change it afterwards. */
    public Row(Value... values) {
        this.values = values;
    }

    public int size() {
        return values.length;
    }

    public Value get(int column) {
        return values[column];
    }

    public boolean has(int column) {
        return values[column] != Value.ABSENT;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Row that && Arrays.equals(values, that.values);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(values);
    }

    @Override
    public String toString() {
        return Arrays.toString(values);
    }
}
