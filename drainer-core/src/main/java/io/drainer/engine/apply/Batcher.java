package io.drainer.engine.apply;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.Position;
import io.drainer.model.Entry;
import io.drainer.model.TableLayout;
import io.drainer.relay.RelayReader;
import io.drainer.spi.Dialect;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Cuts the relay log into batches of whatever is waiting, so that an idle node commits at once and a busy one in bulk. */
final class Batcher {
    /** What the session knows of each unit. */
    interface Rules {
        /** Whether the transaction's content is to be left out. Asked once, at its start. */
        boolean skips(Position transaction);

        /** Takes out what must not be applied, and says how to write the rest. */
        void classify(Batch unit);
    }

    /** A batch keeps the definitions of its tables in memory, and so each of their columns counts as much as this. */
    private static final int BYTES_PER_COLUMN = 64;

    private final RelayReader reader;
    private final BatchLimits limits;
    private final Dialect dialect;
    private final Rules rules;

    /** Read already, but not fit to join the batch before it. */
    private @Nullable Batch heldBack;

    private boolean insideTransaction;

    /** Those that have been counted for the batch being read. */
    private final Set<TableLayout> layouts = Sets.newIdentityHashSet();

    Batcher(RelayReader reader, BatchLimits limits, Dialect dialect, Rules rules) {
        this.reader = reader;
        this.limits = limits;
        this.dialect = dialect;
        this.rules = rules;
    }

    /** Null if nothing is waiting. */
    @Nullable
    Batch next(int maxUnits) {
        layouts.clear();
        Batch batch = heldBack != null ? heldBack : readUnit();
        heldBack = null;
        if (batch == null || batch.runsAlone()) {
            return batch;
        }
        while (batch.units < maxUnits && !limits.reachedBy(batch.rowCount, batch.bytes)) {
            Batch unit = readUnit();
            if (unit == null || unit.runsAlone() || unit.mode != batch.mode) {
                heldBack = unit;
                break;
            }
            batch.append(unit);
        }
        return batch;
    }

    /** Reads one unit, or as much of it as the limits allow. */
    private @Nullable Batch readUnit() {
        long startBytes = reader.bytesRead();
        long columns = 0;
        Batch unit = new Batch(reader.progress(), reader.place());
        unit.continues = insideTransaction;
        boolean skipping = false;
        while (!unit.commits && (unit.rowCount == 0 || !limits.reachedBy(unit.rowCount, unit.bytes))) {
            Entry entry = reader.next();
            if (entry == null) {
                return null;
            }
            if (entry instanceof Entry.Begin begin) {
                skipping = rules.skips(begin.id().position());
            } else if (skipping && (entry instanceof Entry.Rows || entry instanceof Entry.Sql)) {
                continue;
            }
            unit.entries.add(entry);
            if (entry instanceof Entry.Rows rows) {
                unit.rows.add(rows);
                unit.rowCount += rows.changes().size();
                columns += layouts.add(rows.table()) ? rows.table().columns().size() : 0;
            } else if (entry instanceof Entry.Sql statement) {
                unit.statements.add(new Batch.Statement(statement, dialect));
            }
            unit.bytes = reader.bytesRead() - startBytes + columns * BYTES_PER_COLUMN;
            unit.commits = entry.endsUnit();
        }
        insideTransaction = !unit.commits;
        unit.end = reader.progress();
        unit.place = reader.place();
        rules.classify(unit);
        return unit;
    }
}
