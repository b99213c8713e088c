package io.drainer.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a store that orders its saves and also overrides {@link CheckpointStore#publishFigures} must do besides. */
public abstract class FiguresStoreContract extends OrderedStoreContract {
    @Test
    public void figuresReplaceTheEarlierOnesOfTheirNodeAlone() {
        assertThat(store().figures(ORDERS, 1)).isEmpty();
        Lease orders = takeOver(ORDERS);
        Lease users = takeOver(USERS);
        store().publishFigures(users, Map.of("lanes", 1L));
        Map<String, Long> awkward = Map.of("it's \"größe\" \\", Long.MAX_VALUE, "least", Long.MIN_VALUE);

        // The same figures twice, which a SQL server does not count as a change.
        for (Map<String, Long> figures : List.of(Map.of("lanes", 16L), awkward, awkward)) {
            store().publishFigures(orders, figures);
            assertThat(process(1).figures(ORDERS, orders.epoch())).isEqualTo(figures);
        }
        assertThat(process(1).figures(USERS, users.epoch())).isEqualTo(Map.of("lanes", 1L));
    }

    @Test
    public void figuresBelongToOneEpochAndOutliveItsOwner() {
        Lease old = takeOver(ORDERS);
        store().renew(old, Report.of(NodeState.STOPPED));
        store().publishFigures(old, Map.of("fallbacks", 3L));
        assertThat(process(1).figures(ORDERS, old.epoch())).isEqualTo(Map.of("fallbacks", 3L));

        Lease next = takeOver(ORDERS);
        assertThat(process(1).figures(ORDERS, next.epoch())).isEmpty();
        store().publishFigures(next, Map.of("fallbacks", 0L));
        assertFenced(() -> store().publishFigures(old, Map.of("fallbacks", 4L)));
        assertThat(process(1).figures(ORDERS, next.epoch())).isEqualTo(Map.of("fallbacks", 0L));

        store().remove(next);
        assertThat(process(1).figures(ORDERS, takeOver(ORDERS).epoch())).isEmpty();
    }
}
