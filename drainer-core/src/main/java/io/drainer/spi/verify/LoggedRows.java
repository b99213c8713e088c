package io.drainer.spi.verify;

import io.drainer.model.Row;
import io.drainer.model.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes of the row images in the upstream's log what a {@link RowScanner} makes of stored rows. */
public interface LoggedRows {
    /** Whether a logged value tells the whole of what was stored. The other methods take only such values. */
    static boolean isWhole(Value value) {
        return value != Value.ABSENT && !(value instanceof Value.JsonPatch);
    }

    byte @Nullable [] cell(ComparedColumn column, Value value);

    long hash(List<ComparedColumn> columns, Row image);

    /** May leave out columns that only a server could put into words. */
    List<Label> labels(List<ComparedColumn> columns, Row image);
}
