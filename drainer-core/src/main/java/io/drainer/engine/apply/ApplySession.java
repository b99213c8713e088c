package io.drainer.engine.apply;

import static java.util.Objects.requireNonNull;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.StoreException;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.relay.Place;
import io.drainer.relay.RelayReader;
import io.drainer.spi.DownstreamConnection;
import io.drainer.spi.LogConnection;
import io.drainer.spi.TableConnection;
import io.drainer.spi.TableSink;
import io.drainer.spi.WriteMode;
import io.drainer.spi.copy.CopyJob;
import io.drainer.state.Claims;
import io.drainer.state.Journal;
import io.drainer.state.ResumeState;
import io.drainer.state.TableJournal;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Applies the relay log through one connection, until anything fails. While one batch runs on the writer, the calling
 * thread builds the next.
 */
final class ApplySession implements Batcher.Rules, AutoCloseable {
    /** A position that only moved over other nodes' transactions is worth a write this often. */
    private static final Duration QUIET_SAVE_INTERVAL = Duration.ofMillis(200);

    /** How often an idle session makes sure that the downstream is still there, and has not gone back in time. */
    private static final Duration PROBE_INTERVAL = Duration.ofSeconds(5);

    private final Applier.Parts parts;
    private final DownstreamConnection connection;
    private final FailureSearch search;
    private final Journal journal;
    private final Claims claims;
    private final RelayReader reader;
    private final Batcher batcher;
    private @Nullable DdlRunner ddl;
    private final WriteSlot writes;
    private final Delivery delivery;
    private @Nullable CopyJob copying;

    /** The window that this session found. Those that it opens itself are closed again before they matter. */
    private ResumeState.@Nullable ReplayWindow replay;

    /** A batch without content, whose position is not stored yet. */
    private @Nullable Batch unsaved;

    private Instant nextQuietSave = Instant.MIN;
    /** When a probe or a save, which proves as much, last succeeded. */
    private volatile long lastContact = System.nanoTime();

    private Place batchStart;
    private boolean insideTransaction;

    /** With {@code repairsRelay}, the relay log is first cut back to what is sound. */
    ApplySession(Applier.Parts parts, DownstreamConnection connection, FailureSearch search, boolean repairsRelay) {

        this.parts = parts;
        this.connection = connection;
        this.search = search;

        this.claims = new Claims(parts.store(), parts.lease());

        this.writes = new WriteSlot(parts.writer());
        if (connection instanceof TableConnection tables) {
            TableJournal journal = TableJournal.open(parts.store(), parts.lease(), (TableSink) parts.sink(), tables);
            this.journal = journal;
            ddl = new DdlRunner(parts, tables, journal, claims);
            ShapeGuard shapes = new ShapeGuard(parts, tables, journal, writes);
            this.delivery = new DecidingDelivery(
                    new TableDelivery(parts, tables, journal, claims, ddl, shapes, writes),
                    parts,
                    tables,
                    journal,
                    claims,
                    ddl,
                    shapes,
                    writes);
        } else {
            this.journal = Journal.open(parts.store(), parts.lease());
            this.delivery = LogDelivery.resume((LogConnection) connection, journal, writes);
        }
        // A log may have moved the checkpoint on, and a mark may have moved it back.
        Progress start = journal.state().progress();
        if (repairsRelay) {
            parts.relay().repair(start);
        }
        this.replay = journal.state().replay();
        this.reader = parts.relay().read(start);
        this.batchStart = reader.place();
        this.batcher = new Batcher(reader, parts.settings().limits(), this);
        parts.listener().applied(start);
    }

    @Override
    public boolean skips(Position transaction) {
        return journal.state().skips().passOver(transaction);
    }

    @Override
    public void classify(Batch unit) {
        delivery.screen(unit);
        unit.mode = modeOf(unit.transactionStart());
    }

    private WriteMode modeOf(Position transaction) {
        if (replay != null && replay.through() == null) {
            // Something was received, so the upstream has been reached, and the window can get its end.
            journal.openWindowThrough(parts.upstreamHead().apply(transaction));
            replay = journal.state().replay();
        }
        if (replay != null
                && replay.written() == null
                && requireNonNull(replay.through()).covers(transaction)) {
            return WriteMode.REPLAY;
        }
        return parts.settings().safeMode() ? WriteMode.OVERWRITE : WriteMode.EXACT;
    }

    /** Starts the next batch, and returns false if there is none and all earlier ones are committed. */
    boolean step() {
        if (!insideTransaction && !journal.state().copy().pending().isEmpty()) {
            copy();
            return true;
        }
        Batch batch = batcher.next(search.maxUnits(batchStart));
        if (batch == null) {
            boolean wasRunning = writes.isBusy();
            writes.await();
            saveQuietPositionIfDue();
            return wasRunning;
        }
        batchStart = batch.place;
        insideTransaction = !batch.commits;
        if (delivery.passOver(batch)) {
            unsaved = batch;
            saveQuietPositionIfDue();
            return true;
        }
        unsaved = null;
        try {
            delivery.prepare(batch, search.oneByOne(batch))
                    .ifPresentOrElse(write -> writes.launch(() -> run(batch, write)), () -> savePosition(batch));
        } catch (DrainerException e) {
            writes.await(); // a failure of the batch before this one comes first
            throw new FailureSearch.BatchFailure(batch, e);
        }
        return true;
    }

    /** The stream waits meanwhile, so that it never passes the position of a snapshot that is not recorded yet. */
    private void copy() {
        writes.await();
        if (copying == null) {
            copying = parts.copier()
                    .orElseThrow(() -> new DrainerException(
                            ErrorCode.CHECKPOINT_UNUSABLE,
                            "tables are still to be copied, which takes the MySQL upstream and downstream that the copy began with",
                            "use 'drainer run' with those"))
                    .start(new CopySite(parts, journal, claims, requireNonNull(ddl)));
        }
        copying.step();
        if (copying.hasBegun()) {
            parts.listener().working();
        }
        if (journal.state().copy().pending().isEmpty()) {
            copying.close();
            copying = null;
            ((TableConnection) connection).forgetDefinitions();
        }
    }

    boolean isCopying() {
        return journal.state().copy().isUnderWay();
    }

    /** On the writer. */
    private void run(Batch batch, Runnable write) {
        try {
            parts.timed(Applier.Stage.WRITE, write);
            parts.listener().wrote(batch.rows);
            if (batch.commits) {
                parts.timed(Applier.Stage.COMMIT, () -> delivery.commit(batch.end));
                published(batch);
            }
        } catch (DrainerException e) {
            throw new FailureSearch.BatchFailure(batch, e);
        } catch (StoreException.Unusable e) {
            // The checkpoint's row may be what takes the transaction over the downstream's size limit.
            throw new FailureSearch.BatchFailure(
                    batch,
                    new DrainerException(
                            ErrorCode.CHECKPOINT_UNUSABLE,
                            String.valueOf(e.getMessage()),
                            "mend the checkpoint store",
                            e));
        }
    }

    private void saveQuietPositionIfDue() {
        Instant now = parts.clock().instant();
        if (unsaved != null
                && (!now.isBefore(nextQuietSave)
                        || now.plus(QUIET_SAVE_INTERVAL).isBefore(nextQuietSave))) {
            nextQuietSave = now.plus(QUIET_SAVE_INTERVAL);
            finish();
        }
    }

    private void savePosition(Batch batch) {
        delivery.savePosition(batch.end);
        published(batch);
    }

    private void published(Batch batch) {
        lastContact = System.nanoTime();
        parts.relay().release(batch.end, batch.place);
        parts.listener().applied(batch.end);
    }

    boolean insideTransaction() {
        return insideTransaction;
    }

    /** Waits for the running batch, and stores the position. */
    void finish() {
        writes.await();
        if (unsaved != null) {
            savePosition(unsaved);
            unsaved = null;
        }
    }

    void awaitWork(Duration timeout) {
        if (System.nanoTime() - lastContact >= PROBE_INTERVAL.toNanos()) {
            journal.requireCurrent();
            lastContact = System.nanoTime();
        }
        reader.await(timeout);
    }

    /** Drops the connection, from any thread. */
    void abort() {
        connection.close();
    }

    @Override
    public void close() {
        abort();
        if (copying != null) {
            copying.close();
        }
        // The writer must be done with the checkpoint before a new session reads it.
        writes.drain();
        reader.close();
    }
}
