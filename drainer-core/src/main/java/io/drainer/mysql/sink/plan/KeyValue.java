package io.drainer.mysql.sink.plan;

import io.drainer.model.Value;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A row's values in one key. It keeps its hash, since it is looked up in the plan of every running batch. */
final class KeyValue {
    private final Value[] parts;
    private final int hash;

    KeyValue(Value[] parts) {
        this.parts = parts;
        this.hash = Arrays.hashCode(parts);
    }

    boolean hasNull() {
        return Arrays.asList(parts).contains(Value.NULL);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KeyValue that && Arrays.equals(parts, that.parts);
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
