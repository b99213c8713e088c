package io.drainer.copy;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.drainer.apply.Copier;
import io.drainer.catalog.Catalog;
import io.drainer.catalog.TableDefinition;
import io.drainer.change.Entry;
import io.drainer.change.Progress;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.error.DrainerException;
import io.drainer.error.ErrorCode;
import io.drainer.error.OutageException;
import io.drainer.progress.ProgressBar;
import io.drainer.sql.SqlText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Copies one group at a time, through connections of its own.  */
final class Worker implements AutoCloseable {
    /** What all workers of a round share. */
    record Job(
            CopySettings settings,
            Targeting targeting,
            Copier.Site site,
            Progress node,
            Set<TableName> existing,
            Set<TableName> kept,
            ProgressBar bar) {}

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

    /** Returns the position that the group's targets now stand at. After a {@link Server.Contention} they are unfinished. */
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
            Map<TableName, TableScan> scans = scans(group, upstream.reader());
            prepare(job, group, scans, upstream.reader());
            scans.values().forEach(scan -> scan.read(upstream.reader(), batch -> write(job, batch)));
            reading = null;
            upstream.end();
            requireNonNull(downstream).finish();
            job.bar().expect(rows - group.rows());
            return position;
        } catch (RuntimeException e) {
            reading = null;
            disconnect();
            job.bar().advance(-rows);
            throw gaveWay && e instanceof OutageException
                    ? new Server.Contention("a statement upstream was waiting for it")
                    : e;
        }
    }

    private Snapshots connect(Job job) {
        if (downstream == null) {
            downstream = new Loader(job.site(), slot, writer);
        }
        Snapshots upstream = snapshots;
        if (upstream == null) {
            upstream = new Snapshots(job.settings().upstream());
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
    private static void requireAllSources(Job job, Group group, Server upstream) {
        Targeting targeting = job.targeting();
        if (group.upstreamNames().stream().anyMatch(targeting.filter()::isMerged)) {
            Set<TableName> now = Sets.filter(
                    upstream.tableNames(),
                    name -> targeting.filter().includes(name) && group.targets().contains(targeting.target(name)));
            if (!now.equals(Set.copyOf(group.upstreamNames()))) {
                throw new Server.Contention("another table is now routed to it");
            }
        }
    }

    private Map<TableName, TableScan> scans(Group group, Server upstream) {
        Catalog catalog = upstream.call(Catalog::new);
        Map<TableName, TableScan> scans = new LinkedHashMap<>();
        for (Server.Table source : group.sources().values()) {
            TableDefinition definition = upstream.call(unused -> catalog.table(source.name()))
                    .filter(found -> !source.hasSnapshots() || found.engine().equals("InnoDB"))
                    .orElseThrow(() -> new Server.Contention("it was replaced"));
            scans.put(source.name(), new TableScan(source.name(), definition, collations));
        }
        return scans;
    }

    /** Leaves every target empty. All are dropped before any is created, since an old foreign key may not fit a new parent. */
    private void prepare(Job job, Group group, Map<TableName, TableScan> scans, Server upstream) {
        List<Entry.Sql> clearing = new ArrayList<>();
        List<Entry.Sql> creating = new ArrayList<>();
        for (TableName target : group.targets()) {
            TableName source = group.sources().get(target).get(0).name();
            List<Entry.Sql> create = job.targeting().routed(new Definitions(upstream).table(source), Entry.Sql.class);
            boolean exists = job.existing().contains(target);
            if (exists
                    && (create.isEmpty()
                            || job.settings().keepsDefinitions()
                            || job.kept().contains(target))) {
                try (Server server = Server.downstream(job.settings().downstream())) {
                    server.call(open -> new Catalog(open).table(target))
                            .ifPresent(requireNonNull(scans.get(source))::requireSameMembers);
                }
                clearing.add(Definitions.statement("TRUNCATE TABLE " + SqlText.quote(target)));
            } else if (create.isEmpty()) {
                throw new DrainerException(
                        ErrorCode.TABLE_MISMATCH,
                        "the downstream has no table %s to copy into, and the filter keeps CREATE TABLE from it"
                                .formatted(target),
                        "create the table there, with no rows, and start again");
            } else {
                requireNonNull(scans.get(source)).requireExactDefinition(upstream);
                clearing.addAll(exists ? removal(target) : List.of());
                creating.addAll(create);
            }
        }
        Iterables.concat(clearing, creating).forEach(requireNonNull(downstream)::execute);
    }

    /** In this order, each passes over a name that is of the other kind. */
    static List<Entry.Sql> removal(TableName target) {
        return Stream.of("TABLE", "VIEW")
                .map(kind -> Definitions.statement("DROP %s IF EXISTS %s".formatted(kind, SqlText.quote(target))))
                .toList();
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
