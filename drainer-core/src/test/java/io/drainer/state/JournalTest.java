package io.drainer.state;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointWriter;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.InMemoryCheckpointStore;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Revision;
import io.drainer.checkpoint.StoreException;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Progress;
import io.drainer.model.error.OutageException;
import io.drainer.state.ResumeState.DdlIntent;
import io.drainer.state.ResumeState.ReplayWindow;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The store is outside the downstream, which therefore keeps marks. */
class JournalTest {
    private static final NodeId NODE = new NodeId("orders");
    private static final TableName CARTS = new TableName("shop", "carts");

    private final SlowStore store = new SlowStore();
    private final MarkedServer downstream = new MarkedServer();
    private final Lease lease = store.acquire(NODE, 0, "test");

    /** Can let a save time out, and keep it to arrive later. */
    private static final class SlowStore extends InMemoryCheckpointStore {
        boolean delaysNext;
        Runnable late = () -> {};

        SlowStore() {
            super(InstantSource.system());
        }

        @Override
        public synchronized Revision revise(Lease lease, Revision from, Checkpoint next) {
            if (delaysNext) {
                delaysNext = false;
                late = () -> super.revise(lease, from, next);
                throw new StoreException.Unavailable("timed out", null);
            }
            return super.revise(lease, from, next);
        }
    }

    private static final class MarkedServer implements MarkStore, JournalConnection {
        boolean inTransaction;

        @Nullable
        Checkpoint committed;

        @Nullable
        Checkpoint written;

        void rollBack() {
            inTransaction = false;
            written = committed;
        }

        @Override
        public void mark(@Nullable String replaced, String stamp, Checkpoint next) {
            written = next;
            if (!inTransaction) {
                commit();
            }
        }

        @Override
        public void commit() {
            inTransaction = false;
            committed = written;
        }

        @Override
        public boolean inTransaction() {
            return inTransaction;
        }

        @Override
        public Optional<Checkpoint> lastMark(NodeId node) {
            return Optional.ofNullable(committed);
        }

        @Override
        public void eraseMark(NodeId node) {
            committed = null;
        }

        @Override
        public CheckpointWriter join(CheckpointStore store) {
            throw new AssertionError("the store is elsewhere");
        }

        @Override
        public void ping(@Nullable String stamp) {}

        @Override
        public String location() {
            return "the downstream";
        }
    }

    @BeforeEach
    void startAtFive() {
        Journal.create(store, lease, ResumeState.at(at(5)));
    }

    private static Progress at(long position) {
        return Progress.at("up", new CommitTimestamp(position));
    }

    private TableJournal newSession() {
        downstream.rollBack();
        return TableJournal.open(store, lease, downstream, downstream);
    }

    private ResumeState stored() {
        return ResumeState.of(NODE, store.checkpoint(NODE).orElseThrow());
    }

    private void saveTooSlowly(Journal journal, ResumeState next) {
        store.delaysNext = true;
        assertThatThrownBy(() -> journal.save(next)).isInstanceOf(StoreException.Unavailable.class);
    }

    @Test
    void aLateSaveOfAnIntentDoesNotOverwriteTheNextSessions() {
        Position ddl = at(6).position();
        TableJournal first = newSession();
        saveTooSlowly(first, first.state().withIntent(new DdlIntent(ddl, 0, "before the first statement")));
        TableJournal second = newSession();
        second.save(second.state().withIntent(new DdlIntent(ddl, 1, "before the second")));

        assertThatThrownBy(store.late::run).isInstanceOf(StoreException.Fenced.class);

        assertThat(stored().intent()).isEqualTo(new DdlIntent(ddl, 1, "before the second"));
    }

    /** The new session takes the table for pending and empties it, so the store must never say that it is copied. */
    @Test
    void aLateSaveLosesEvenBeforeTheNextSessionHasAnythingToSave() {
        Journal first = Journal.open(store, lease);
        first.save(first.state().withCopy(CopyState.NONE.restarting(Set.of(CARTS))));
        saveTooSlowly(first, first.state().withCopy(CopyState.NONE.copied(Map.of(CARTS, at(9).position()))));
        Journal second = Journal.open(store, lease);

        assertThatThrownBy(store.late::run).isInstanceOf(StoreException.Fenced.class);

        assertThat(stored()).isEqualTo(second.state());
        assertThat(stored().copy().pending()).containsExactly(CARTS);
    }

    @Test
    void aSessionWithTablesShutsOutLateSavesToo() {
        TableJournal first = newSession();
        downstream.inTransaction = true;
        saveTooSlowly(first, first.state().withDoubts(Set.of(new Doubt(CARTS, null))));
        newSession();

        assertThatThrownBy(store.late::run).isInstanceOf(StoreException.Fenced.class);
    }

    @Test
    void whatIsSavedInsideATransactionOutlastsItsRollback() {
        TableJournal journal = newSession();
        journal.renewMark();
        downstream.inTransaction = true;
        journal.openWindowThrough(at(6).position());
        journal.settleWindow(at(6).position(), Map.of(CARTS, 3));

        journal.save(journal.state().withDoubts(Set.of(new Doubt(CARTS, null))));

        ResumeState resumed = newSession().state();
        assertThat(resumed.doubts()).containsExactly(new Doubt(CARTS, null));
        assertThat(resumed.replay()).isEqualTo(new ReplayWindow(at(6).position(), false, Map.of(CARTS, 3)));
    }

    @Test
    void aDownstreamThatHasGoneBackTakesTheStateWithIt() {
        TableJournal journal = newSession();
        Checkpoint backup = downstream.committed;
        downstream.inTransaction = true;
        journal.commit(at(6));
        journal.save(journal.state().withIntent(new DdlIntent(at(7).position(), 0, "evidence")));

        downstream.committed = backup;

        ResumeState resumed = newSession().state();
        assertThat(resumed.progress()).isEqualTo(at(5));
        assertThat(resumed.intent()).isNull();
        assertThat(stored()).isEqualTo(resumed);
    }

    /** With a quiet upstream, a backup from the middle of a copy has the position that the node still stands at. */
    @Test
    void aStoreThatHasGoneBackIsNoticedAtTheSamePositionToo() {
        TableJournal journal = newSession();
        journal.save(journal.state().withCopy(CopyState.NONE.restarting(Set.of(CARTS))));
        Checkpoint backup = store.checkpoint(NODE).orElseThrow();
        journal.save(journal.state().withCopy(CopyState.NONE));
        journal.amend(journal.state().withDoubts(Set.of(new Doubt(CARTS, null))));
        journal.requireCurrent();

        store.save(lease, backup.position(), backup);

        assertThatThrownBy(journal::requireCurrent).isInstanceOf(OutageException.class);
    }

    @Test
    void aCommitDoesNotEncodeTheTablesThatStayAhead() {
        TableJournal journal = newSession();
        Map<TableName, Position> ahead = IntStream.range(0, 1000)
                .boxed()
                .collect(toImmutableMap(number -> new TableName("shop", "t" + number), number -> at(9).position()));
        journal.save(journal.state().withCopy(CopyState.NONE.copied(ahead)));
        Checkpoint.Part before = store.checkpoint(NODE).orElseThrow().parts().get("copy");

        downstream.inTransaction = true;
        journal.commit(at(6));
        assertThat(store.checkpoint(NODE).orElseThrow().parts().get("copy")).isSameAs(before);

        downstream.inTransaction = true;
        journal.commit(at(9));
        assertThat(store.checkpoint(NODE).orElseThrow().parts()).doesNotContainKey("copy");
    }
}
