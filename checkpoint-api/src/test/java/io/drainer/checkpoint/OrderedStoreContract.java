package io.drainer.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a store that overrides {@link CheckpointWriter#revise} must do besides. Its test extends this class instead. */
public abstract class OrderedStoreContract extends CheckpointStoreContract {
    @Test
    public void aLateSaveLosesToANewerOneAtTheSamePosition() {
        Lease lease = takeOver(ORDERS);
        store().save(lease, null, checkpointAt(5));

        for (String text : new String[] {"small", LARGE}) {
            Revision seenByBoth = store().revision(ORDERS).orElseThrow();
            Revision newer = process(1).revise(lease, seenByBoth, checkpointAt(5, Map.of("copy", "newer " + text)));

            assertFenced(() -> store().revise(lease, seenByBoth, checkpointAt(5, Map.of("copy", "late " + text))));

            assertThat(store().revision(ORDERS)).contains(newer);
        }
    }

    @Test
    public void aSaveThatChangesNothingStillShutsOutALateOne() {
        Lease lease = takeOver(ORDERS);
        store().save(lease, null, checkpointAt(5));
        Revision first = store().revision(ORDERS).orElseThrow();

        Revision second = process(1).revise(lease, first, first.checkpoint());

        assertThat(second).isEqualTo(new Revision(1, checkpointAt(5)));
        assertFenced(() -> store().revise(lease, first, checkpointAt(6)));
        assertThat(store().revision(ORDERS)).contains(second);
    }
}
