package io.drainer.engine.apply;

import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.spi.LogConnection;
import io.drainer.state.Journal;
import java.util.Optional;

/** Appends batches to a downstream that keeps the stream itself. To it, DDL is one more entry. */
final class LogDelivery implements Delivery {
    private final LogConnection log;
    private final Journal journal;
    private final WriteSlot writes;

    private LogDelivery(LogConnection log, Journal journal, WriteSlot writes) {
        this.log = log;
        this.journal = journal;
        this.writes = writes;
    }

    /** Brings the log and its checkpoint into agreement, before anything is written. */
    static LogDelivery resume(LogConnection log, Journal journal, WriteSlot writes) {
        journal.save(log.resume(journal.state()));
        return new LogDelivery(log, journal, writes);
    }

    @Override
    public void screen(Batch unit) {
        unit.statements.clear(); // they need no batch of their own
    }

    @Override
    public boolean passOver(Batch batch) {
        if (!batch.isEmpty() || batch.entries.stream().anyMatch(Entry.Sql.class::isInstance)) {
            return false;
        }

        writes.await();
        log.append(batch.entries);
        return true;
    }

    @Override
    public Optional<Runnable> prepare(Batch batch, boolean oneByOne) {
        return Optional.of(() -> log.append(batch.entries));
    }

    @Override
    public void commit(Progress end) {
        journal.save(journal.state().advancedTo(end, log.commitThrough(end)));
    }

    @Override
    public void savePosition(Progress end) {
        commit(end);
    }
}
