package io.drainer.mysql.export;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Column;
import io.drainer.model.ColumnType;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.Value;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class OutputTableTest {
    private final OutputTable table = new OutputTable(
            new TableLayout(
                    new TableName("d", "t"),
                    List.of(
                            column("id", ColumnType.INT),
                            column("n", ColumnType.INT),
                            column("b", ColumnType.BLOB),
                            column("g", ColumnType.INT),
                            column("gb", ColumnType.BLOB),
                            column("DB_ROW_HASH_1", ColumnType.BIGINT)),
                    List.of(new TableLayout.Key(TableLayout.Key.PRIMARY, List.of(0)))),
            Set.of(),
            ZoneOffset.UTC);

    @Test
    void whatAFullImageLacksIsGenerated() {
        assertThat(table.generatedAbsentFrom(new RowChange.Delete(row("xxx---"))))
                .containsOnly(3, 4);
        assertThat(table.generatedAbsentFrom(new RowChange.Update(row("xxx-x-"), row("xxx-x-"))))
                .containsOnly(3);
    }

    @Test
    void whatAPartialImageLacksIsNeverTakenForGenerated() {
        assertThat(List.of(
                        new RowChange.Insert(row("xxx---")),
                        new RowChange.Delete(row("x-----")),
                        new RowChange.Delete(row("xx----")),
                        new RowChange.Update(row("xx-x--"), row("xx-x--")),
                        new RowChange.Update(row("xxx---"), row("xxxx--"))))
                .allSatisfy(
                        change -> assertThat(table.generatedAbsentFrom(change)).isEmpty());
    }

    @Test
    void aVectorDoesNotShowThatAnImageIsFull() {
        List<Column> columns = List.of(
                column("id", ColumnType.INT),
                new Column("vector", ColumnType.BLOB, false, 0, 0, Column.BINARY_COLLATION),
                column("b", ColumnType.BLOB));
        OutputTable withVector = new OutputTable(
                new TableLayout(
                        new TableName("d", "t"),
                        columns,
                        List.of(new TableLayout.Key(TableLayout.Key.PRIMARY, List.of(0)))),
                Set.of(),
                ZoneOffset.UTC);

        assertThat(withVector.generatedAbsentFrom(new RowChange.Delete(row("xx-"))))
                .isEmpty();
    }

    private static Column column(String name, ColumnType type) {
        return new Column(name, type, false, type == ColumnType.BLOB ? 255 : 0, 0, Column.BINARY_COLLATION);
    }

    /** An x for each column that the image holds. */
    private static Row row(String held) {
        return new Row(held.chars()
                .mapToObj(mark -> mark == 'x' ? Value.NULL : Value.ABSENT)
                .toArray(Value[]::new));
    }
}
