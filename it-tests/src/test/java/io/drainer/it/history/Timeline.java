package io.drainer.it.history;

import com.google.common.collect.Iterables;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes to the upstream, and remembers its content after each transaction. */
final class Timeline {
    private static final int KEYS = 6;

    /** Enough that most changes of a batch depend on no batch just before it, and few enough that some do. */
    private static final int KEYS_OF_A_BACKLOG = 20;

    private record Moment(Position position, Map<TableName, Map<Integer, Long>> tables) {}

    private final HistoryUpstream upstream;
    private final List<TableName> names;
    private final Tally tally;
    private final List<Moment> moments = new ArrayList<>();
    private final Map<TableName, Map<Integer, Long>> tables = new HashMap<>();
    /** Values are new unless they are handed over, so a row shows which write it came from, and no two hold the same. */
    private long lastValue;

    /** For each table, the latest change that gave up a value which no other row has taken yet. */
    private final Map<TableName, HistoryUpstream.Change> releases = new HashMap<>();

    Timeline(HistoryUpstream upstream, List<TableName> names, Tally tally) {
        this.upstream = upstream;
        this.names = names;
        this.tally = tally;
    }

    void write(Step.Write write) {
        List<TableName> targets = IntStream.range(0, write.rows())
                .mapToObj(row -> names.get((write.table() + row * row) % names.size()))
                .toList();
        targets.forEach(this::createIfAbsent);
        List<HistoryUpstream.Change> changes = new ArrayList<>();
        for (int row = 0; row < write.rows(); row++) {
            changes.add(change(targets.get(row), (write.key() + row / 2) % KEYS));
        }
        record(upstream.commit(changes));
    }

    /** The node's tables lie {@code nodes} apart. */
    void write(Step.Backlog backlog, int nodes) {
        List<TableName> targets = List.of(names.get(backlog.node() % nodes), names.get(backlog.node() % nodes + nodes));
        targets.forEach(this::createIfAbsent);
        Random random = new Random(backlog.seed());
        for (int transaction = 0; transaction < backlog.transactions(); transaction++) {
            List<HistoryUpstream.Change> changes = new ArrayList<>();
            for (int left = 1 + random.nextInt(3); left > 0; left--) {
                TableName table = targets.get(random.nextInt(targets.size()));
                int id = random.nextInt(KEYS_OF_A_BACKLOG);
                changes.add(random.nextInt(4) == 0 ? handOver(table, id) : change(table, id));
            }
            record(upstream.commit(changes));
        }
    }

    private void createIfAbsent(TableName table) {
        if (tables.putIfAbsent(table, Map.of()) == null) {
            record(upstream.createTable(table));
        }
    }

    /** Gives the row the value that another has given up, which orders the two where the column is unique. */
    private HistoryUpstream.Change handOver(TableName table, int id) {
        HistoryUpstream.Change release = releases.remove(table);
        return release == null || release.id() == id ? change(table, id) : set(table, id, release.before());
    }

    private HistoryUpstream.Change change(TableName table, int id) {
        long value = ++lastValue;
        return set(table, id, tables.get(table).containsKey(id) && value % 3 == 0 ? null : value);
    }

    private HistoryUpstream.Change set(TableName table, int id, @Nullable Long value) {
        Map<Integer, Long> rows = new TreeMap<>(tables.get(table));
        Long before = value == null ? rows.remove(id) : rows.put(id, value);
        tables.put(table, rows);
        HistoryUpstream.Change change = new HistoryUpstream.Change(table, id, before, value);
        if (before != null) {
            releases.put(table, change);
        }
        return change;
    }

    void drop(int table) {
        TableName name = names.get(table % names.size());
        if (tables.remove(name) != null) {
            record(upstream.dropTable(name));
        }
    }

    private void record(Position position) {
        moments.add(new Moment(position, Map.copyOf(tables)));
        tally.count(Tally.Event.UPSTREAM_TRANSACTION);
    }

    boolean isEnd(Position position) {
        return moments.isEmpty() || position.covers(Iterables.getLast(moments).position());
    }

    /** How many transactions the position includes. */
    int transactionsIn(Position position) {
        int count = 0;
        while (count < moments.size() && position.covers(moments.get(count).position())) {
            count++;
        }
        return count;
    }

    /** How many transactions there are up to the one with this GTID or commit ts. */
    int numberOf(Position transaction) {
        return 1 + Iterables.indexOf(moments, moment -> moment.position().covers(transaction));
    }

    /** The table's rows after that many transactions; null if it did not exist then. */
    @Nullable
    Map<Integer, Long> rowsAfter(int transactions, TableName table) {
        return transactions == 0 ? null : moments.get(transactions - 1).tables().get(table);
    }
}
