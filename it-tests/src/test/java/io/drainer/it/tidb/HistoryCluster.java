package io.drainer.it.tidb;

import static io.drainer.it.tidb.FakeTransaction.row;

import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.it.history.HistoryUpstream;
import io.drainer.spi.Source;
import io.drainer.tidb.TidbSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A fake cluster as the upstream of a history. Its outages strike, in turn, one Pump, PD, and every server. */
final class HistoryCluster implements HistoryUpstream, AutoCloseable {
    private final FakeCluster cluster =
            FakeCluster.builder().pumps(2).heartbeat(Duration.ofDays(1)).start();
    private final Map<TableName, FakeTidbTable> tables = new HashMap<>();
    private final List<TidbSource> sources = new ArrayList<>();
    private final long start;
    private int outages;

    /** {@code firstOutage} picks the kind that the turns start with. */
    HistoryCluster(String database, int firstOutage) {
        cluster.ddl().createDatabase(database);
        start = cluster.pd().nextTimestamp();
        outages = firstOutage;
    }

    @Override
    public Source newSource() {
        // Little patience, because a needless outage is only one more fault to get over.
        TidbSource source = new TidbSource(
                SourceReader.settings(cluster, start, Duration.ofHours(1), Duration.ofMillis(400), Set.of()),
                table -> false);
        sources.add(source);
        return source;
    }

    @Override
    public Position createTable(TableName name) {
        tables.put(
                name,
                cluster.ddl()
                        .createTable(name.schema(), name.table(), "id int", "n bigint not null", "primary key (id)"));
        return written();
    }

    @Override
    public Position dropTable(TableName name) {
        cluster.ddl().dropTables(tables.remove(name));
        return written();
    }

    @Override
    public Position commit(List<Change> changes) {
        FakeTransaction transaction = cluster.begin();
        for (Change change : changes) {
            FakeTidbTable table = tables.get(change.table());
            if (change.before() == null) {
                transaction.insert(table, row(change.id(), change.after()));
            } else if (change.after() == null) {
                transaction.delete(table, row(change.id(), change.before()));
            } else {
                transaction.update(table, row(change.id(), change.before()), row(change.id(), change.after()));
            }
        }
        transaction.commit();
        return written();
    }

    /** Heartbeats come with the writes and not by the clock, so that a history does not depend on the machine's speed. */
    private Position written() {
        cluster.heartbeat();
        return new CommitTimestamp(cluster.lastCommitTs());
    }

    @Override
    public void setReachable(boolean reachable) {
        if (reachable) {
            cluster.restart();
            return;
        }
        switch (outages++ % 3) {
            case 0 -> cluster.pump(outages % 2).isolate();
            case 1 -> cluster.pd().crash();
            default -> isolateAll();
        }
    }

    @Override
    public void cut() {
        cluster.pump(0).dropConnections();
        cluster.pump(1).dropConnections();
    }

    private void isolateAll() {
        cluster.pd().crash();
        cluster.tidb().crash();
        cluster.pump(0).isolate();
        cluster.pump(1).isolate();
    }

    @Override
    public void close() {
        sources.forEach(TidbSource::close);
        cluster.close();
    }
}
