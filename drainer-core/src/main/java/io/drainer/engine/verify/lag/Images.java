package io.drainer.engine.verify.lag;

import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A change as the row before it and the row after it. Null is no row. */
public record Images(@Nullable Row before, @Nullable Row after) {
    public static Images of(RowChange change) {
        if (change instanceof RowChange.Update update) {
            return new Images(update.before(), update.after());
        }
        return change instanceof RowChange.Insert insert
                ? new Images(null, insert.after())
                : new Images(((RowChange.Delete) change).before(), null);
    }

    Stream<Row> stream() {
        return Stream.of(before, after).filter(Objects::nonNull);
    }

    /** The row after the change, with what the image before it tells of the columns that were not written. */
    public @Nullable Row completedAfter() {
        if (before == null || after == null) {
            return after;
        }
        Value[] values = new Value[after.size()];
        for (int place = 0; place < values.length; place++) {
            values[place] = after.has(place) ? after.get(place) : before.get(place);
        }
        return new Row(values);
    }
}
