package io.drainer.mysql.sink.rows;

import io.drainer.model.Column;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.Value;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/**
 * The integers of {@linkplain Column#bare bare} rows that the downstream's definition makes unsigned. The upper half of
 * their range arrives as negative numbers. Those are put right before a batch is planned, since a plan compares keys and
 * looks for the highest AUTO_INCREMENT number.
 */
final class UnsignedColumns {
    private final int[] places;

    /** For each place in a row, the bits that the logged type has. The downstream's type may be wider. */
    private final long[] masks;

    UnsignedColumns(TableLayout layout, Collection<TargetColumn> bound) {
        masks = layout.columns().stream().mapToLong(UnsignedColumns::mask).toArray();
        places = bound.stream()
                .filter(column -> column.definition.unsigned() && masks[column.place] != 0)
                .mapToInt(column -> column.place)
                .toArray();
    }

    private static long mask(Column column) {
        return !column.bare()
                ? 0
                : switch (column.type()) {
                    case TINYINT -> 0xFF;
                    case SMALLINT -> 0xFFFF;
                    case MEDIUMINT -> 0xFF_FFFF;
                    case INT -> 0xFFFF_FFFFL;
                    case BIGINT -> -1;
                    default -> 0;
                };
    }

    List<RowChange> correct(List<RowChange> changes) {
        return places.length == 0
                ? changes
                : changes.stream().map(this::correct).toList();
    }

    private RowChange correct(RowChange change) {
        if (change instanceof RowChange.Update update) {
            return new RowChange.Update(correct(update.before()), correct(update.after()));
        }
        Row row = correct(change.firstImage());
        return change instanceof RowChange.Insert ? new RowChange.Insert(row) : new RowChange.Delete(row);
    }

    /** A number that is not negative stays as it is. Every row of the layout has it in that form, so equal keys stay equal. */
    private Row correct(Row row) {
        Value[] values = null;
        for (int place : places) {
            if (row.get(place) instanceof Value.Signed logged && logged.value() < 0) {
                if (values == null) {
                    values = new Value[row.size()];
                    Arrays.setAll(values, row::get);
                }
                values[place] = new Value.Unsigned(logged.value() & masks[place]);
            }
        }
        return values == null ? row : new Row(values);
    }
}
