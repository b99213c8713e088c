package io.drainer.engine.apply;

import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.spi.LogConnection;
import io.drainer.state.Journal;
import java.time.Instant;
import java.util.function.Consumer;

/** Appends batches to a downstream that keeps the stream itself. To it, DDL is one more entry. */
record LogDelivery(LogConnection log, Committer committer, BatchLimit batchLimit) implements Delivery {
    /** Brings the log and its checkpoint into agreement, before anything is written. */
    static LogDelivery resume(Applier.Parts parts, LogConnection log) {
        Journal journal =
                Journal.open(parts.ownership().store(), parts.ownership().lease());
        journal.save(log.resume(journal.state()));
        Consumer<Progress> commit = end -> journal.save(journal.state().advancedTo(end, log.commitThrough(end)));
        return new LogDelivery(log, new Committer(parts, journal, commit, commit), BatchLimit.of(parts.settings()));
    }

    @Override
    public void classify(Batch unit) {
        unit.statements.clear(); // they stay among the entries, and need no batch of their own
    }

    @Override
    public boolean passOver(Batch batch) {
        if (!batch.isEmpty() || batch.entries.stream().anyMatch(Entry.Sql.class::isInstance)) {
            return false;
        }
        committer.await();
        log.append(batch.entries);
        return true;
    }

    @Override
    public void deliver(Batch batch, boolean oneByOne) {
        committer.launch(batch, () -> log.append(batch.entries));
    }

    @Override
    public void rest() {
        committer.await();
    }

    @Override
    public void closeFurtherLanes() {}

    @Override
    public void abort() {}

    void heartbeat(Instant completeUpTo) {
        if (committer.isSettled() && log.heartbeat(completeUpTo)) {
            committer.saveInPlace();
        }
    }
}
