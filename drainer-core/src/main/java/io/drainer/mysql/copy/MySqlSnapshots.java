package io.drainer.mysql.copy;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.table.Engine;
import io.drainer.model.table.ListedTable;
import io.drainer.model.table.TableKind;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.BinlogState;
import io.drainer.spi.ContentionException;
import io.drainer.spi.copy.Snapshot;
import io.drainer.spi.copy.Snapshots;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Opens snapshots whose position in the binlog is known, without a global lock.
 *
 * <ol>
 *   <li>Lock the tables for reading. Every transaction that wrote to them has then committed, and no other can.
 *   <li>Start a snapshot on the reading connection, and read the binlog's position. For these tables the two agree.
 *   <li>Unlock. The reader keeps only the metadata locks that any SELECT takes, so the definitions hold still.
 * </ol>
 *
 * The server ends a deadlock over table locks by rolling back the application's transaction, never ours. So we must not
 * be part of one: a connection never waits for a lock while it holds another, and never asks for a write lock, behind
 * which a transaction that has read the table would queue to write it. A read lock that waits is in nobody's way.
 *
 * <p>One connection therefore <em>holds</em> one table. The others of a group are <em>watched</em>: each is locked and
 * released in passing, and the binlog must show no write to them from before that until the position is read.
 *
 * <p>Tables that are never free of writers cannot be had that way. Their snapshot is a {@link QuietMoment}'s.
 *
 * <p>A table that is not InnoDB has no snapshots, so it is held, or else watched, until it has been read.
 *
 * <p>MariaDB's InnoDB tables need no lock, since theirs is a {@link ReportedSnapshot}. They are locked only if an XA
 * transaction is in the way of that. A sequence never is: each of its changes replaces its row, so it may be read late.
 *
 * <p>Percona XtraDB Cluster refuses table locks in its strict mode, so there every snapshot is a quiet moment's. That mode
 * also refuses writes to a table that is not InnoDB, so such a table holds still without a lock.
 */
final class MySqlSnapshots implements Snapshots {
    /** Beyond this, only a table that has been seen to be written is worth a connection. */
    private static final int USUAL_LOCKING_CONNECTIONS = 16;

    private final MySqlUpstreamCatalog catalog;
    private final Session reader;

    private final BinlogState binlog;
    private final Set<TableName> busy;
    private final Lockers lockers;

    private List<ListedTable> group = List.of();
    /** The tables without snapshots that no connection holds. */
    private List<TableName> stillWatched = List.of();

    private @Nullable BinlogOffset watchStart;

    MySqlSnapshots(Endpoint endpoint, Filter filter, Set<TableName> busy) {
        this.busy = busy;
        this.catalog = new MySqlUpstreamCatalog(endpoint, filter);
        this.reader = catalog.server;

        this.binlog = new BinlogState(reader);
        try {
            this.lockers = new Lockers(reader);
        } catch (RuntimeException e) {
            reader.abort();
            throw e;
        }
    }

    /** A connection outside the snapshot. It holds no lock while InnoDB tables are read. */
    private Session helper() {
        return lockers.first();
    }

    @Override
    public Snapshot begin(List<ListedTable> tables, Progress node) {
        group = tables;
        return new MySqlSnapshot(
                catalog, helper(), tables, reader.has(Trait.SNAPSHOT_POSITIONS) ? startReported(node) : start(node));
    }

    private Position startReported(Progress node) {
        Stopwatch trying = Stopwatch.createStarted();
        Set<String> prepared = PreparedXa.list(reader);
        do {
            Optional<Position> position = beginReported(node, Set.of()).or(() -> beginLocked(node));
            if (position.isPresent()) {
                return position.get();
            }
            release();
        } while (trying.elapsed().compareTo(QuietMoment.PATIENCE) < 0);
        if (Collections.disjoint(prepared, PreparedXa.list(reader))) {
            throw PreparedXa.neverBetweenTwo();
        }
        return PreparedXa.startDespite(reader, waiting -> beginReported(node, waiting));
    }

    private Optional<Position> beginReported(Progress node, Set<String> waiting) {
        Supplier<Optional<Position>> starter = () -> ReportedSnapshot.start(reader, node.position(), waiting)
                .map(position -> catalog.continuing(node, position));
        return group.stream().anyMatch(MySqlSnapshots::needsLockWhileRead)
                ? beginUnderLocks(List.of(), starter)
                : beginWithoutLocks(starter);
    }

    /** A lock is granted if the XA transactions have changed other tables only. The account need not have the right to it. */
    private Optional<Position> beginLocked(Progress node) {
        release();
        try {
            return ServerError.unless(
                    Set.of(ServerError.DATABASE_DENIED, ServerError.TABLE_DENIED), () -> beginUnderLocks(node));
        } catch (ContentionException written) {
            if (ServerError.MISSING_TABLE.contains(ServerError.of(written))) {
                throw written;
            }
            return Optional.empty();
        }
    }

    private Position start(Progress node) {
        try {
            return beginUnderLocks(node);
        } catch (ContentionException written) {
            release();
            if (group.stream().anyMatch(MySqlSnapshots::needsLockWhileRead)) {
                throw written;
            }
        } catch (DrainerException refusal) {
            if (!ServerError.isStrictModeRefusal(refusal)) {
                throw refusal;
            }
            release();
        }
        return beginWithoutLocks(
                        () -> Optional.of(catalog.continuing(node, QuietMoment.startSnapshot(reader, node.position()))))
                .orElseThrow();
    }

    private Position beginUnderLocks(Progress node) {
        List<TableName> innoDb = names(table -> hasSnapshots(table) && table.kind() != TableKind.SEQUENCE);
        EarlyXaCommits xaCommits = new EarlyXaCommits(reader);
        Position position = beginUnderLocks(innoDb, () -> {
                    if (EarlyXaCommits.arePossible(reader) && !innoDb.isEmpty()) {
                        xaCommits.await();
                    }
                    reader.execute(reader.has(Trait.SNAPSHOT_POSITIONS) ? ReportedSnapshot.START : QuietMoment.START);
                    return Optional.of(catalog.position(node));
                })
                .orElseThrow();
        xaCommits.requireNone();
        return position;
    }

    /**
     * @param innoDb the tables to lock besides those that have no snapshots
     * @param starter starts the reader's snapshot and gives its position, unless it cannot just now
     */
    private Optional<Position> beginUnderLocks(List<TableName> innoDb, Supplier<Optional<Position>> starter) {
        List<TableName> unversioned = busyFirst(names(MySqlSnapshots::needsLockWhileRead));
        List<TableName> tables = new ArrayList<>(unversioned);
        tables.addAll(busyFirst(innoDb));
        addLockersFor(unversioned);
        List<TableName> held = tables.subList(0, Math.min(tables.size(), lockers.size()));
        List<TableName> watched = tables.subList(held.size(), tables.size());

        // A table without rows needs no lock, but DDL on it must be seen.
        watchStart = held.size() < group.size() ? binlog.end() : null;
        lockers.lockInPassing(watched);
        lockers.hold(held);
        Optional<Position> position = starter.get();
        if (position.isEmpty()) {
            return position;
        }
        touch(reader, names(any -> true));
        BinlogOffset end = watchStart == null ? null : binlog.end();
        if (unversioned.isEmpty()) {
            lockers.unlock();
        }
        if (watchStart != null) {
            LoggedChanges changes = LoggedChanges.between(reader, watchStart, requireNonNull(end));
            requireUnwritten(watched, changes);
            if (changes.hasStatements()) {
                throw new ContentionException("a statement came between");
            }
        }
        stillWatched = watched.stream().filter(unversioned::contains).toList();
        return position;
    }

    /** The helper keeps DDL off the tables, since the reader lets go of them with every snapshot that it starts. */
    private Optional<Position> beginWithoutLocks(Supplier<Optional<Position>> starter) {
        List<TableName> tables = names(any -> true);
        helper().execute("START TRANSACTION READ ONLY");
        touch(helper(), tables);
        Optional<Position> position = starter.get();
        touch(reader, tables);
        helper().execute("ROLLBACK");
        return position;
    }

    private List<TableName> names(Predicate<ListedTable> kind) {
        return group.stream().filter(kind).map(ListedTable::name).toList();
    }

    private static boolean hasSnapshots(ListedTable table) {
        return table.engine().equals("InnoDB");
    }

    private static boolean needsLockWhileRead(ListedTable table) {
        return table.holdsRows() && !hasSnapshots(table) && table.kind() != TableKind.SEQUENCE;
    }

    private List<TableName> busyFirst(List<TableName> tables) {
        Set<TableName> known = Set.copyOf(busy);
        return tables.stream()
                .sorted(Comparator.comparing(table -> !known.contains(table)))
                .toList();
    }

    private void addLockersFor(List<TableName> tables) {
        lockers.growTo(Math.max(
                Math.min(tables.size(), USUAL_LOCKING_CONNECTIONS),
                tables.stream().filter(busy::contains).count()));
    }

    /** Takes each table's shared metadata lock, which keeps DDL off it until the transaction ends. */
    static void touch(Session session, List<TableName> tables) {
        tables.forEach(table -> session.execute(TableScan.SELECT + "1 FROM " + SqlText.quote(table) + " LIMIT 0"));
    }

    private void requireUnwritten(List<TableName> watched, LoggedChanges changes) {
        // A write to a member through a MERGE table is logged under the latter's name.
        List<TableName> merges = watched.isEmpty() ? List.of() : names(table -> table.storage() == Engine.MERGE);
        List<TableName> written = Stream.concat(watched.stream(), merges.stream())
                .filter(changes::wrote)
                .toList();
        busy.addAll(written);
        if (!written.isEmpty()) {
            throw new ContentionException("%s was written meanwhile".formatted(written.get(0)));
        }
    }

    private void release() {
        stillWatched = List.of();
        reader.execute("ROLLBACK");
        lockers.unlock();
    }

    @Override
    public void end() {
        List<TableName> watched = stillWatched;
        release();
        if (!watched.isEmpty()) {
            // Without transactions a row shows before it is logged, so a write that is under way has to end first.
            lockers.lockInPassing(watched);
            lockers.unlock();
            requireUnwritten(watched, LoggedChanges.between(reader, requireNonNull(watchStart), binlog.end()));
        }
    }

    @Override
    public void close() {
        reader.abort();
        lockers.abort();
    }
}
