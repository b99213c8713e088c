package io.drainer.engine.copy;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.progress.ProgressBar;
import io.drainer.mapping.SourceRules;
import io.drainer.mapping.TableMap;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.error.OutageException;
import io.drainer.spi.copy.ContentionException;
import io.drainer.spi.copy.Snapshot;
import io.drainer.spi.copy.Snapshots;
import io.drainer.state.CopyState;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Copies one group at a time, through connections of its own. */
final class Worker implements AutoCloseable {
    /**
     * What a round has found out for all its workers.
     *
     * @param existing the tables and views that the downstream has
     * @param logsNames whether the upstream's stream names the columns of its rows
     * @param implicitIndexes see {@link io.drainer.spi.copy.TargetCatalog#hasImplicitIndexes}
     */
    record Job(
            Progress node,
            CopyState state,
            TableMap map,
            Set<TableName> existing,

            boolean logsNames,
            boolean implicitIndexes) {}

    static final int CONNECTIONS_PER_SIDE = 2;

    private final CopyContext copy;
    private final int slot;
    private final Executor writer;
    private final ProgressBar bar;
    private volatile @Nullable Snapshots upstream;
    private volatile @Nullable Loader downstream;
    private volatile boolean closed;
    private volatile boolean gaveWay;
    /** The group whose snapshot keeps DDL waiting. */
    private volatile @Nullable Group reading;

    private volatile boolean writing;
    private long rows;

    Worker(CopyContext copy, int slot, Executor writer, ProgressBar bar) {
        this.copy = copy;
        this.slot = slot;
        this.writer = writer;
        this.bar = bar;
    }

    /** Returns the position that the group's targets now stand at. After a {@link ContentionException} they are unfinished. */
    Position copy(Job job, Group group) {
        rows = 0;
        if (gaveWay) {
            // It may have given way just after it had read the last group, which has cost it its connections.
            disconnect();
            gaveWay = false;
        }
        try {
            connect();
            Snapshot snapshot = requireNonNull(upstream).begin(group.tables(), job.node());
            reading = group;
            load(job, group, snapshot, requireNonNull(downstream));
            bar.expect(rows - group.rows());
            return snapshot.position();
        } catch (RuntimeException e) {
            reading = null;
            disconnect();
            bar.advance(-rows);
            throw gaveWay && e instanceof OutageException
                    ? new ContentionException("a statement upstream was waiting for it")
                    : e;
        }
    }

    private void connect() {
        if (downstream == null) {
            downstream = new Loader(copy.host(), slot, writer);
        }
        if (upstream == null) {
            upstream = copy.reader().snapshots();
        }
        if (closed) {
            throw new OutageException("the copy was stopped", null);
        }
    }

    private void load(Job job, Group group, Snapshot snapshot, Loader loader) {
        requireAllSources(group, snapshot);
        Preparation preparation = new Preparation(copy, job, group, snapshot);
        preparation.statements().forEach(loader::execute);
        group.sources().forEach((target, source) -> {
            if (source.holdsRows()) {
                snapshot.scan(source.name(), preparation.definitionOf(target), batch -> write(loader, batch));
            }
        });
        reading = null;
        snapshot.end();
        loader.finish();
    }

    /** The snapshot stands for the whole target, so it must not lack a table that was created for it since the listing. */
    private void requireAllSources(Group group, Snapshot snapshot) {
        if (group.upstreamNames().stream().map(copy.filter()::rulesFor).anyMatch(SourceRules::isMerged)) {
            TableMap now = copy.map(snapshot.tableNames());
            Set<TableName> sources = group.targets().stream()
                    .flatMap(target -> now.sourcesOf(target).stream())
                    .collect(toImmutableSet());
            if (!sources.equals(Set.copyOf(group.upstreamNames()))) {
                throw new ContentionException("another table is now routed to it");
            }
        }
    }

    private void write(Loader loader, Entry.Rows batch) {
        loader.write(copy.filter().apply(batch).stream().toList());
        writing = true;
        rows += batch.changes().size();
        bar.advance(batch.changes().size());
    }

    boolean isWriting() {
        return writing;
    }

    @Nullable
    Group reading() {
        return reading;
    }

    /** Lets go of the upstream's tables, from any thread. The group has to start again. */
    void giveWay() {
        Snapshots held = upstream;
        if (held != null) {
            gaveWay = true;
            held.close();
        }
    }

    private void disconnect() {
        abort();
        upstream = null;
        downstream = null;
    }

    private void abort() {
        Optional.ofNullable(upstream).ifPresent(Snapshots::close);
        Optional.ofNullable(downstream).ifPresent(Loader::close);
    }

    /** From any thread. */
    @Override
    public void close() {
        closed = true;
        abort();
    }
}
