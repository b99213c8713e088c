package io.drainer.engine.copy;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.progress.ProgressBar;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.error.OutageException;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.spi.copy.CopyHost;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Copies one group at a time, through connections of its own. */
final class Worker implements AutoCloseable {
    /**
     * What all workers of a round share.
     *
     * @param busy see {@link Snapshots}
     * @param logsNames whether the upstream's binlog names the columns of its rows
     */
    record Job(
            CopySettings settings,
            Targeting targeting,
            CopyHost host,
            Progress node,
            Set<TableName> existing,
            Set<TableName> kept,
            Set<TableName> busy,
            boolean logsNames,
            boolean toTidb,
            ProgressBar bar) {}

    static final int CONNECTIONS_PER_SIDE = 2;

    private final int slot;
    private final Executor writer;
    private volatile @Nullable Snapshots snapshots;
    private volatile @Nullable Loader downstream;
    private volatile boolean closed;
    private volatile boolean gaveWay;

    /** The group whose metadata locks are held. */
    private volatile @Nullable Group reading;

    private Map<String, Integer> collations = Map.of();

    private volatile boolean writing;
    private long rows;

    Worker(int slot, Executor writer) {
        this.slot = slot;
        this.writer = writer;
    }

    /** Returns the position that the group's targets now stand at. After a {@link CopyServer.Contention} they are unfinished. */
    Position copy(Job job, Group group) {
        rows = 0;
        if (gaveWay) { // Perhaps too late to matter to the last group, but the connections are gone.
            disconnect();
            gaveWay = false;
        }
        try {
            Snapshots upstream = connect(job);
            Position position = upstream.begin(group, job.node());
            reading = group;
            requireAllSources(job, group, upstream.reader());
            Map<TableName, TableDefinition> definitions = definitions(group, upstream.reader());
            Preparation preparation = new Preparation(job, group, upstream, definitions);
            List<TableScan> scans = group.upstreamNames(CopyServer.Table::holdsRows).stream()
                    .map(name -> new TableScan(
                            name,
                            requireNonNull(definitions.get(name)),
                            preparation.definitionOf(job.targeting().target(name)),
                            collations))
                    .toList();
            preparation.statements().forEach(requireNonNull(downstream)::execute);
            scans.forEach(scan -> scan.read(upstream.reader(), batch -> write(job, batch)));
            reading = null;
            upstream.end(group);
            requireNonNull(downstream).finish();
            job.bar().expect(rows - group.rows());
            return position;
        } catch (RuntimeException e) {
            reading = null;
            disconnect();
            job.bar().advance(-rows);
            throw gaveWay && e instanceof OutageException
                    ? new CopyServer.Contention("a statement upstream was waiting for it")
                    : e;
        }
    }

    private Snapshots connect(Job job) {
        if (downstream == null) {
            downstream = new Loader(job.host(), slot, writer);
        }
        Snapshots upstream = snapshots;
        if (upstream == null) {
            upstream = new Snapshots(job.settings().upstream(), job.busy());
            snapshots = upstream;
            collations = upstream.reader().call(open -> new Catalog(open).charsets()).entrySet().stream()
                    .collect(Collectors.toMap(Map.Entry::getValue, Map.Entry::getKey, Math::min));
        }
        if (closed) {
            throw new OutageException("the copy was stopped", null);
        }
        return upstream;
    }

    /** The snapshot stands for the whole target, so it must not lack a table that was created for it since the listing. */
    private static void requireAllSources(Job job, Group group, CopyServer upstream) {
        Targeting targeting = job.targeting();
        if (group.upstreamNames().stream().anyMatch(targeting.filter()::isMerged)) {
            Set<TableName> now = Sets.filter(
                    upstream.tableNames(),
                    name -> targeting.filter().includes(name) && group.targets().contains(targeting.target(name)));
            if (!now.equals(Set.copyOf(group.upstreamNames()))) {
                throw new CopyServer.Contention("another table is now routed to it");
            }
        }
    }

    private static Map<TableName, TableDefinition> definitions(Group group, CopyServer upstream) {
        Catalog catalog = upstream.call(Catalog::new);
        Map<TableName, TableDefinition> definitions = new HashMap<>();
        for (CopyServer.Table source : group.sources().values()) {
            definitions.put(
                    source.name(),
                    upstream.call(unused -> catalog.table(source.name()))
                            .filter(found -> found.engine().equals(source.engine()))
                            .orElseThrow(() -> new CopyServer.Contention("it was replaced")));
        }
        return definitions;
    }

    private void write(Job job, Entry.Rows batch) {
        requireNonNull(downstream).write(job.targeting().routed(batch, Entry.Rows.class));
        writing = true;
        rows += batch.changes().size();
        job.bar().advance(batch.changes().size());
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
        Snapshots upstream = snapshots;
        if (upstream != null) {
            gaveWay = true;
            upstream.close();
        }
    }

    private void disconnect() {
        abort();
        snapshots = null;
        downstream = null;
    }

    private void abort() {
        Optional.ofNullable(snapshots).ifPresent(Snapshots::close);
        Optional.ofNullable(downstream).ifPresent(Loader::close);
    }

    /** From any thread. */
    @Override
    public void close() {
        closed = true;
        abort();
    }
}
