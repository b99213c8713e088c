package io.drainer.tidb.row;

import static io.drainer.tidb.row.SampleDatums.column;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import io.drainer.tidb.schema.ColumnInfo;
import io.drainer.tidb.schema.TableInfo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class UniqueKeysTest {
    private static final List<ColumnInfo> COLUMNS =
            List.of(column(1, 3, 3, 11, 0, "binary", null), column(2, 15, 0, 9, 0, "utf8mb4_general_ci", null));
    private final UniqueKeys keys = new UniqueKeys(
            new TableInfo(
                    1,
                    "t",
                    COLUMNS,
                    List.of(),
                    List.of(new TableInfo.UniqueIndex("u", List.of(new TableInfo.KeyPart(2, 3)))),
                    List.of(),
                    ""),
            COLUMNS);

    @Test
    void aSwapThroughAThirdValueIsLeftAlone() {
        assertThat(keys.collide(List.of(update(1, "a", "x"), update(2, "b", "a"), update(1, "x", "b"))))
                .isFalse();
    }

    @Test
    void valuesCollideByCollationAndPrefix() {
        assertThat(keys.collide(List.of(update(1, "a", "É "), update(2, "e", "c"))))
                .isTrue();
        assertThat(keys.collide(List.of(update(1, "a", "long1"), update(2, "long2", "c"))))
                .isTrue();
        assertThat(keys.collide(List.of(update(1, "a", "e"), update(2, "f", "c"))))
                .isFalse();
    }

    /** Rows take values in any order, and only the end state is unique. */
    @Property(tries = 2000, seed = "1")
    void whatIsWrittenCanBeAppliedOneByOne(@ForAll long seed) {
        Random random = new Random(seed);
        Map<Integer, String> start = Map.of(0, "a", 1, "b", 2, "c");
        Map<Integer, String> end = new HashMap<>(start);
        List<RowChange> changes = new ArrayList<>();
        // A value that the transaction never gives up is not in its binlog, and TiDB refuses to let a row take it.
        Map<Integer, String> unchanged = new HashMap<>(start);
        while (!unchanged.isEmpty() || Set.copyOf(end.values()).size() < end.size()) {
            int id = random.nextInt(4);
            String value = String.valueOf((char) ('a' + random.nextInt(6)));
            String old = end.put(id, value);
            if (old == null) {
                changes.add(new RowChange.Insert(row(id, value)));
            } else if (random.nextInt(4) == 0) {
                end.remove(id);
                changes.add(new RowChange.Delete(row(id, old)));
            } else {
                changes.add(update(id, old, value));
            }
            unchanged.entrySet().removeIf(entry -> !entry.getValue().equals(end.get(entry.getKey())));
        }

        Set<Row> table = rows(start);
        for (RowChange change : keys.collide(changes) ? UniqueKeys.netOf(changes) : changes) {
            Row before = change.before();
            Row after = change.after();
            assertThat(before == null || table.remove(before)).isTrue();
            assertThat(after == null || table.add(after)).isTrue();
            assertThat(table).extracting(row -> row.get(1)).doesNotHaveDuplicates();
        }
        assertThat(table).isEqualTo(rows(end));
    }

    private static Set<Row> rows(Map<Integer, String> values) {
        return values.entrySet().stream()
                .map(entry -> row(entry.getKey(), entry.getValue()))
                .collect(Collectors.toCollection(HashSet::new));
    }

    private static RowChange update(int id, String before, String after) {
        return new RowChange.Update(row(id, before), row(id, after));
    }

    private static Row row(int id, String value) {
        return new Row(new Value.Signed(id), new Value.Bytes(value.getBytes(UTF_8)));
    }
}
