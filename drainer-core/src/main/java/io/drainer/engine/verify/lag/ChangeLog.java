package io.drainer.engine.verify.lag;

import io.drainer.checkpoint.Position;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.Progress;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.spi.Source;
import io.drainer.spi.SourceStream;
import io.drainer.spi.verify.Unsettled;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the upstream did to one table within a {@link Window}. It reads the binlog only when asked, so a table whose
 * checksums agree costs no dump, and it keeps the dump open for the windows that follow. For one thread.
 */
public final class ChangeLog implements AutoCloseable {
    /** About what the objects of one value take, with a share of the index that is built on them. */
    private static final int VALUE_OVERHEAD = 48;

    /** The table's own changes in one upstream transaction. {@code bytes} is an estimate of their memory. */
    public record Transaction(Position position, List<RowChange> changes, long bytes) {}

    private final Source source;
    private final Supplier<Influences> influences;
    private final long maxBytes;
    private final List<Transaction> transactions = new ArrayList<>();
    private final Map<Influences.Cascade, Position> lastCascades = new EnumMap<>(Influences.Cascade.class);
    private @Nullable Position lastStatement;
    private @Nullable Follower follower;
    private long bytes;

    public ChangeLog(Source source, Supplier<Influences> influences, long maxBytes) {
        this.source = source;
        this.influences = influences;
        this.maxBytes = maxBytes;
    }

    /**
     * The transactions from the window's floor to at least its end, in order, until the next call.
     *
     * @throws Unsettled if DDL on the table lies between the two sides, or the binlog cannot be read or held
     */
    public List<Transaction> read(Window window) {
        if (!window.upstreamTo().covers(window.downstreamFrom())) {
            throw new Unsettled("the upstream, at %s, lacks transactions that the node holds, at %s"
                    .formatted(window.upstreamTo(), window.downstreamFrom()));
        }
        Position floor = window.floor().position();
        transactions.removeIf(transaction -> floor.covers(transaction.position()));
        bytes = transactions.stream().mapToLong(Transaction::bytes).sum();
        if (!floor.covers(window.end())) {
            follow(window);
        }
        if (lastStatement != null && !window.downstreamFrom().covers(lastStatement)) {
            throw new Unsettled("the node has not yet applied the statement at %s, which changes this table"
                    .formatted(lastStatement));
        }
        return transactions;
    }

    /** Whether such a cascade may have changed rows since the floor of the window that was last read. */
    public boolean cascaded(Influences.Cascade kind, Window window) {
        Position last = lastCascades.get(kind);
        return last != null && !window.floor().position().covers(last);
    }

    private void follow(Window window) {
        try {
            if (follower == null) {
                source.requireContinues(window.floor());
                follower = new Follower(window.floor(), influences.get());
            }
            follower.readThrough(window.floor().position(), window.end());
        } catch (DrainerException | OutageException | Unsettled e) {
            close();
            throw e instanceof Unsettled
                    ? e
                    : new Unsettled("the binlog since the node's position cannot be read: " + Unsettled.reason(e));
        }
    }

    /** Ends the dump and forgets all. The next read starts anew. */
    @Override
    public void close() {
        if (follower != null) {
            follower.stream.close();
            follower = null;
        }
        transactions.clear();
        lastCascades.clear();
        lastStatement = null;
    }

    private final class Follower implements EntryOutput {
        private final Influences table;
        private final SourceStream stream;
        private Position floor;
        private Position reached;
        private Position current;
        private List<RowChange> changes = new ArrayList<>();
        private long openBytes;

        Follower(Progress from, Influences table) {
            this.table = table;
            floor = from.position();
            reached = floor;
            current = floor;
            stream = source.open(from, table::wants);
        }

        void readThrough(Position newFloor, Position end) {
            floor = newFloor;

            // One heartbeat may be an old one. Several, with no progress, say that the end is in no binlog.
            int heartbeats = 0;
            while (!reached.covers(end)) {
                Position before = reached;
                boolean idle = stream.poll(this);
                heartbeats = !reached.equals(before) ? 0 : idle ? heartbeats + 1 : heartbeats;
                if (heartbeats > 3) {
                    throw new Unsettled("the upstream's binlog ends at %s, before %s".formatted(reached, end));
                }
            }
        }

        @Override
        public void write(Entry entry) {
            if (entry instanceof Entry.Begin begin) {
                current = begin.id().position();
                openBytes = 0;
            } else if (entry instanceof Entry.Advance advance) {
                reached = reached.plus(advance.position());
            } else if (entry instanceof Entry.Commit) {
                commit();
            } else if (entry instanceof Entry.Rows rows && !floor.covers(current)) {
                add(rows);
            } else if (entry instanceof Entry.Sql sql && table.concerns(sql)) {
                lastStatement = current;
                // Older images are of another table, or have other columns.
                transactions.clear();
                bytes = 0;
            }
        }

        private void add(Entry.Rows rows) {
            table.cascades(rows).forEach(kind -> lastCascades.put(kind, current));
            if (table.owns(rows)) {
                changes.addAll(rows.changes());
                rows.changes().forEach(change -> openBytes += sizeOf(change.before()) + sizeOf(change.after()));
            }
            if (bytes + openBytes > maxBytes) {
                throw new Unsettled(
                        "the node is too far behind: the changes that it has yet to apply here need more than %d MiB of the heap"
                                .formatted(maxBytes >> 20));
            }
        }

        private void commit() {
            if (!changes.isEmpty() && !floor.covers(current)) {
                transactions.add(new Transaction(current, List.copyOf(changes), openBytes));
                bytes += openBytes;
            }
            changes = new ArrayList<>();
            reached = reached.plus(current);
        }

        @Override
        public long mark() {
            return changes.size();
        }

        @Override
        public void rewind(long mark) {
            changes.subList((int) mark, changes.size()).clear();
        }
    }

    private static long sizeOf(@Nullable Row image) {
        if (image == null) {
            return 0;
        }
        long size = VALUE_OVERHEAD * (image.size() + 3L);
        for (int place = 0; place < image.size(); place++) {
            size += payloadOf(image.get(place));
        }
        return size;
    }

    private static long payloadOf(@Nullable Value value) {
        if (value instanceof Value.JsonPatch patch) {
            return patch.edits().stream()
                    .mapToLong(edit -> VALUE_OVERHEAD + payloadOf(edit.value()))
                    .sum();
        }
        Value content = value instanceof Value.Json json ? json.document() : value;
        return content instanceof Value.Bytes data ? data.bytes().length : 0;
    }
}
