package io.drainer.engine.apply;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.TransactionId;
import io.drainer.model.table.TableKind;
import io.drainer.relay.OpenUnit;
import io.drainer.relay.RelayReader;
import io.drainer.spi.TableSession;
import io.drainer.state.ResumeState;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lets a session write the slices of a large transaction while its rest is still being received.
 *
 * <p>The overlap begins when all earlier transactions are committed and a full slice of the {@link OpenUnit} is there, so a
 * small transaction never takes part. Until that unit is whole the slices are <em>provisional</em>: the upstream may rewind
 * them, or never finish them. They are the same slices as otherwise, and the last one, which commits, is never provisional.
 *
 * <p>Whatever goes wrong meanwhile, the applier drops the session, which rolls the slices back, and applies the transaction
 * once it is whole. So a failure that is real is met again, and a link that keeps breaking costs the downstream one attempt.
 * All that outlasts the rollback is a claim on a table, or what the {@link ShapeGuard} has learnt of one. Neither rests on
 * the rows.
 */
final class Overlap {
    /** How long the downstream's transaction keeps its locks while no further slice arrives. */
    static final Duration PATIENCE = Duration.ofSeconds(5);

    /** The transaction that was last begun early. It outlives the applier's connections. */
    static final class Memory {
        private @Nullable TransactionId tried;
    }

    /** The provisional slices have to be rolled back. */
    static final class Abandoned extends RuntimeException {
        private Abandoned(String why) {
            super(why);
        }
    }

    private final Applier.Parts parts;
    private final RelayReader reader;
    private final Batcher batcher;
    private final Memory memory;

    /** Null for files and Kafka, which cannot take back what they were given. */
    private final @Nullable TableSession session;

    private @Nullable Attempt attempt;

    /** The work on one transaction. */
    private final class Attempt {
        final OpenUnit unit;
        final long startBytes = reader.bytesRead();
        final Stopwatch waiting = Stopwatch.createUnstarted(parts.ticker());
        final Set<TableName> tables = new HashSet<>();

        /** Those of the slices that were handed out. */
        long rows;

        /** Whether the next slice has to wait until the unit is whole. */
        boolean held;

        Attempt(OpenUnit unit) {
            this.unit = unit;
        }
    }

    Overlap(Applier.Parts parts, RelayReader reader, Batcher batcher, Delivery delivery, Memory memory) {
        this.parts = parts;
        this.reader = reader;
        this.batcher = batcher;
        this.memory = memory;
        this.session = delivery instanceof TableDelivery tables ? tables.session() : null;
    }

    /** Whether the reader stands before an open transaction that it is worth and safe to begin. */
    boolean isDue() {
        return candidate().isPresent();
    }

    /** Enters that transaction, unless it has ended meanwhile. All before it must be committed. */
    void begin() {
        candidate().ifPresent(unit -> {
            memory.tried = unit.id();
            attempt = new Attempt(unit);
            reader.enter(unit);
        });
    }

    private Optional<OpenUnit> candidate() {
        return reader.openUnit()
                .filter(unit -> fillsSlice(unit.rows(), unit.bytes()))
                .filter(unit -> !unit.id().equals(memory.tried) && isOrdinary(unit));
    }

    /** A copy and a replay window have the checkpoint saved for a slice, and a skip leaves no rows to fill one. */
    private boolean isOrdinary(OpenUnit unit) {
        if (session == null) {
            return false;
        }
        ResumeState state = session.journal().state();
        return state.replay() == null
                && !state.copy().isUnderWay()
                && !state.skips().asked().containsKey(unit.id().position());
    }

    private boolean fillsSlice(long rows, long bytes) {
        return rows >= parts.settings().batchRows()
                || (rows > 0 && bytes >= parts.settings().batchBytes());
    }

    /** Whether the session is in a transaction that is not known to be whole. */
    boolean isProvisional() {
        return attempt != null && !attempt.unit.isWhole();
    }

    /** The next slice of the transaction that was {@linkplain #begin begun}, or null if that has to wait. */
    @Nullable
    Batch nextSlice() {
        Attempt open = requireNonNull(attempt);
        if (open.unit.isWithdrawn()) {
            throw new Abandoned("it was rewound, or the receiver has broken off");
        }
        if (hasSlice(open)) {
            Batch slice = requireNonNull(batcher.next(1, BatchLimit.of(parts.settings())));
            if (rollsBack(open, slice)) {
                open.rows += slice.rowCount;
                open.waiting.reset();
                return slice;
            }
            batcher.putBack(slice);
            open.held = true;
        }
        if (!open.waiting.isRunning()) {
            open.waiting.start();
        } else if (open.waiting.elapsed().compareTo(PATIENCE) >= 0) {
            throw new Abandoned("its rest is too long in coming");
        }
        return null;
    }

    private boolean hasSlice(Attempt open) {
        // The reader may have counted a bookmark before the Begin, which errs towards waiting.
        return !open.held
                && fillsSlice(open.unit.rows() - open.rows, open.unit.bytes() - (reader.bytesRead() - open.startBytes));
    }

    /** A sequence counts as transactional, since a row may be written to it twice. But no rollback undoes that row. */
    private boolean rollsBack(Attempt open, Batch slice) {
        for (Entry.Rows rows : slice.rows) {
            TableName table = rows.table().name();
            if (open.tables.add(table) && isSequence(table)) {
                return false;
            }
        }
        return slice.transactional;
    }

    private boolean isSequence(TableName table) {
        return requireNonNull(session)
                .connection()
                .tables()
                .definitionOf(table)
                .filter(definition -> definition.kind() == TableKind.SEQUENCE)
                .isPresent();
    }

    /** Whether a step would do something, although no further unit is whole. */
    boolean hasWork() {
        if (attempt == null || attempt.unit.isWhole()) {
            return isDue();
        }
        return attempt.unit.isWithdrawn() || hasSlice(attempt);
    }
}
