package io.drainer.it.history;

import com.google.common.collect.Iterables;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes to the upstream, and remembers its content after each transaction. */
final class Timeline {
    private static final int KEYS = 6;

    private record Moment(Position position, Map<TableName, Map<Integer, Long>> tables) {}

    private final HistoryUpstream upstream;
    private final List<TableName> names;
    private final Tally tally;
    private final List<Moment> moments = new ArrayList<>();
    private final Map<TableName, Map<Integer, Long>> tables = new HashMap<>();
    /** No value is written twice, so a row shows which write it came from. */
    private long lastValue;

    Timeline(HistoryUpstream upstream, List<TableName> names, Tally tally) {
        this.upstream = upstream;
        this.names = names;
        this.tally = tally;
    }

    void write(Step.Write write) {
        List<TableName> targets = IntStream.range(0, write.rows())
                .mapToObj(row -> names.get((write.table() + row * row) % names.size()))
                .toList();
        for (TableName table : targets) {
            if (tables.putIfAbsent(table, Map.of()) == null) {
                record(upstream.createTable(table));
            }
        }
        List<HistoryUpstream.Change> changes = new ArrayList<>();
        for (int row = 0; row < write.rows(); row++) {
            changes.add(change(targets.get(row), (write.key() + row / 2) % KEYS));
        }
        record(upstream.commit(changes));
    }

    private HistoryUpstream.Change change(TableName table, int id) {
        Map<Integer, Long> rows = new TreeMap<>(tables.get(table));
        long value = ++lastValue;
        Long before = rows.containsKey(id) && value % 3 == 0 ? rows.remove(id) : rows.put(id, value);
        tables.put(table, rows);
        return new HistoryUpstream.Change(table, id, before, rows.get(id));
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
