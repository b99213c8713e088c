package io.drainer.engine.verify.rows;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.verify.FakeTable;
import io.drainer.engine.verify.lag.Window;
import io.drainer.model.ColumnType;
import io.drainer.model.Progress;
import io.drainer.model.Row;
import io.drainer.model.Value;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.UniqueKey;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Transaction N sets a row's column {@code hits} to N, while the node moves from transaction 1 to 3 during the look. */
class RowHistoryTest {
    private static final long PRICE = 70;
    private static final TableDefinition TABLE = new TableDefinition(
            new TableName("shop", "item"),
            "InnoDB",
            Stream.of("id", "hits", "price")
                    .map(name -> new ColumnDefinition(
                            name, "int", ColumnType.INT, false, 0, 0, null, null, false, false, false, false, false))
                    .toList(),
            List.of(new UniqueKey("PRIMARY", List.of(0), false, false)),
            0);

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void onlyTheDamagedColumnIsNamedInWhicheverStateTheNodeWasSeen(long hits) {
        assertThat(judge(hits, PRICE)).isEqualTo(RowHistory.Shortfall.EQUAL);
        assertThat(judge(hits, -1)).isEqualTo(changed("price"));
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 4})
    void aValueThatTheRowHadBeforeOrAfterTheNodesPositionIsDamage(long hits) {
        assertThat(judge(hits, PRICE)).isEqualTo(changed("hits"));
        assertThat(judge(hits, -1)).isEqualTo(changed("hits", "price"));
    }

    private static RowHistory.Shortfall judge(long hits, long price) {
        List<RowHistory.Step> steps = LongStream.rangeClosed(1, 5)
                .mapToObj(
                        number -> new RowHistory.Step(new CommitTimestamp(number), logged(number - 1), logged(number)))
                .toList();
        Window window = new Window(
                Progress.at("up", new CommitTimestamp(0)),
                new CommitTimestamp(1),
                new CommitTimestamp(3),
                new CommitTimestamp(5));

        return new RowHistory(Layout.of(List.of(TABLE), TABLE), new FakeTable(true), steps)
                .judge(window, stored(5, PRICE), stored(hits, price));
    }

    private static Row logged(long hits) {
        return new Row(new Value.Signed(1), new Value.Signed(hits), new Value.Signed(PRICE));
    }

    private static long[] stored(long hits, long price) {
        return FakeTable.cellsOf(new Row(new Value.Signed(1), new Value.Signed(hits), new Value.Signed(price)));
    }

    private static RowHistory.Shortfall changed(String... columns) {
        return new RowHistory.Shortfall(RowDifference.Kind.CHANGED, List.of(columns), null);
    }
}
