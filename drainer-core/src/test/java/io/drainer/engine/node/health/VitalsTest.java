package io.drainer.engine.node.health;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.apply.ApplyListener;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.error.OutageException;
import java.time.InstantSource;
import java.util.List;
import org.junit.jupiter.api.Test;

class VitalsTest {
    private static final Progress START = Progress.at("up", new CommitTimestamp(1));
    private static final List<Entry.Rows> ROW = List.of(new Entry.Rows(
            new TableLayout(new TableName("d", "t"), List.of()), false, List.of(new RowChange.Insert(new Row()))));

    private final Vitals vitals = new Vitals(InstantSource.system(), Ticker.systemTicker(), null);

    @Test
    void aDownstreamThatTakesRowsAndCommitsNoneCountsNothingAndShowsItsError() {
        for (int attempt = 0; attempt < 3; attempt++) {
            connectAndWrite();
            var unused = vitals.downstream.failed(new OutageException("the commit fails", null));
        }
        connectAndWrite();
        assertThat(vitals.rows()).isZero();
        assertThat(vitals.report().state()).isEqualTo(NodeState.WAITING);
        assertThat(vitals.report().error()).isEqualTo("the commit fails");

        vitals.finished(ApplyListener.Stage.COMMIT, 1);
        assertThat(vitals.rows()).isOne();
        assertThat(vitals.report().state()).isEqualTo(NodeState.RUNNING);
        assertThat(vitals.report().error()).isNull();
    }

    @Test
    void fallbacksAddUpOverTheProcessWhileLanesEndWithTheTenure() {
        vitals.lanesInUse(16);
        vitals.fellBack();
        vitals.lanesInUse(4);
        vitals.fellBack();
        assertThat(vitals.health().laneUse()).isEqualTo(new LaneUse(4, 2));

        vitals.startOver();
        assertThat(vitals.health().laneUse()).isEqualTo(new LaneUse(0, 2));
    }

    private void connectAndWrite() {
        vitals.applied(START);
        vitals.finished(ApplyListener.Stage.WRITE, 1);
        vitals.wrote(ROW);
    }
}
