package io.drainer.mysql.sink.rows;

import static java.util.Objects.requireNonNull;

import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Applies the {@link Conversion}s of a table's columns to its rows. That comes before a batch is planned, since a plan compares
 * keys and looks for the highest AUTO_INCREMENT number.
 */
record RowConversion(Target table) {
    List<RowChange> apply(List<RowChange> changes) {
        return table.converting.isEmpty()
                ? changes
                : changes.stream().map(this::convert).toList();
    }

    private RowChange convert(RowChange change) {
        Row first = convert(change.firstImage(), null, null);
        if (change instanceof RowChange.Update update) {
            return new RowChange.Update(first, convert(update.after(), update.before(), first));
        }
        return change instanceof RowChange.Insert ? new RowChange.Insert(first) : new RowChange.Delete(first);
    }

    /** The new image of an update comes with the old one, as it was logged and as it was converted. */
    private Row convert(Row row, @Nullable Row logged, @Nullable Row converted) {
        Value[] values = null;
        for (TargetColumn column : table.converting) {
            Value value = row.get(column.place);
            Value former = converted == null ? Value.ABSENT : converted.get(column.place);
            Value result =
                    logged != null && value.equals(logged.get(column.place)) ? former : valueOf(row, column, former);
            if (!result.equals(value)) {
                if (values == null) {
                    values = new Value[row.size()];
                    Arrays.setAll(values, row::get);
                }
                values[column.place] = result;
            }
        }
        return values == null ? row : new Row(values);
    }

    private Value valueOf(Row row, TargetColumn column, Value former) {
        try {
            return requireNonNull(column.conversion).apply(row.get(column.place), former);
        } catch (DrainerException e) {
            throw table.about(column, e);
        }
    }
}
