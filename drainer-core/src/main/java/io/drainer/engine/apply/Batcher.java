package io.drainer.engine.apply;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.Position;
import io.drainer.model.Entry;
import io.drainer.model.TableLayout;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.Note;
import io.drainer.relay.RelayReader;
import io.drainer.spi.WriteMode;
import io.drainer.state.Journal;
import io.drainer.state.ResumeState.ReplayWindow;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Cuts the relay log into batches of whatever is waiting, so that an idle node commits at once and a busy one in bulk. */
final class Batcher {
    /** A batch keeps the definitions of its tables in memory, and so each of their columns counts as much as this. */
    private static final int BYTES_PER_COLUMN = 64;

    private final Applier.Parts parts;
    private final RelayReader reader;
    private final Delivery delivery;
    private final Journal journal;
    private final BatchLimit slice;

    /**
     * The changes that an earlier session, or an older tool, may have applied already. The journal also has a window
     * while this session writes a table that cannot roll back, but nothing is replayed for that.
     */
    private @Nullable ReplayWindow replay;

    /** Read already, but not fit to join the batch before it. */
    private @Nullable Batch heldBack;

    private boolean insideTransaction;

    /** Those that have been counted for the batch being read. */
    private final Set<TableLayout> layouts = Sets.newIdentityHashSet();

    Batcher(Applier.Parts parts, RelayReader reader, Delivery delivery) {
        this.parts = parts;
        this.reader = reader;
        this.delivery = delivery;
        this.journal = delivery.committer().journal();
        this.slice = BatchLimit.of(parts.settings());
        this.replay = journal.state().replay();
    }

    /** Null if nothing is waiting. */
    @Nullable
    Batch next(int maxUnits, BatchLimit limit) {
        layouts.clear();
        Batch batch = heldBack != null ? heldBack : readUnit();
        heldBack = null;
        if (batch == null || batch.runsAlone()) {
            return batch;
        }
        while (batch.units < maxUnits && !limit.isReachedBy(batch)) {
            Batch unit = readUnit();
            if (unit == null || unit.runsAlone() || unit.mode != batch.mode) {
                heldBack = unit;
                break;
            }
            batch.append(unit);
        }
        batch.full = limit.isReachedBy(batch);
        return batch;
    }

    /** Has {@link #next} give that slice again. */
    void putBack(Batch slice) {
        heldBack = slice;
    }

    /** Reads one unit, or as much of it as the limits allow. */
    private @Nullable Batch readUnit() {
        long startBytes = reader.bytesRead();
        long columns = 0;
        Batch unit = new Batch(reader.progress(), reader.place());
        unit.continues = insideTransaction;
        boolean skipping = false;
        while (!unit.commits && (unit.rowCount == 0 || !slice.isReachedBy(unit))) {
            Entry entry = reader.next();
            if (entry == null) {
                checkState(!insideTransaction && unit.entries.isEmpty(), "the relay log ends inside a slice");
                return null;
            }
            if (entry instanceof Entry.Begin begin) {
                skipping = journal.state().skips().passOver(begin.id().position());
            } else if (entry instanceof Entry.Sql sql
                    ? Note.OWN_POSITION
                            .of(sql)
                            .map(Position::parse)
                            .map(journal.state().skips()::passOver)
                            .orElse(skipping)
                    : skipping && entry instanceof Entry.Rows) {
                continue;
            }
            unit.entries.add(entry);
            if (entry instanceof Entry.Rows rows) {
                unit.rows.add(rows);
                unit.rowCount += rows.changes().size();
                columns += layouts.add(rows.table()) ? rows.table().columns().size() : 0;
            } else if (entry instanceof Entry.Sql statement) {
                unit.statements.add(
                        new Batch.Statement(statement, parts.filter().dialect()));
            }
            unit.bytes = reader.bytesRead() - startBytes + columns * BYTES_PER_COLUMN;
            unit.commits = entry.endsUnit();
        }
        insideTransaction = !unit.commits;
        unit.end = reader.progress();
        unit.place = reader.place();
        delivery.classify(unit);
        unit.mode = modeOf(unit.transactionStart());
        return unit;
    }

    private WriteMode modeOf(Position transaction) {
        if (replay != null && replay.through() == null) {
            // Something was received, so the upstream has been reached, and the window can get its end.
            UnaryOperator<Position> head = parts.upstreamHead()
                    .orElseThrow(() -> new DrainerException(
                            ErrorCode.GAVE_UP,
                            "going on needs the upstream, which this command never contacts",
                            "use 'drainer run'"));
            journal.openWindowThrough(head.apply(transaction));
            replay = journal.state().replay();
        }
        if (replay != null
                && replay.written() == null
                && requireNonNull(replay.through()).covers(transaction)) {
            return WriteMode.REPLAY;
        }
        return parts.settings().safeMode() ? WriteMode.OVERWRITE : WriteMode.EXACT;
    }
}
