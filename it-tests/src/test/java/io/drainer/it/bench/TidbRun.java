package io.drainer.it.bench;

import static io.drainer.it.tidb.FakeTransaction.row;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.tidb.FakeCluster;
import io.drainer.it.tidb.FakeTidbTable;
import io.drainer.it.tidb.FakeTransaction;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Drainer on the mixed workload, read from a simulated TiDB cluster with one Pump. The changes are computed again here,
 * and must leave the same checksums as those of {@link Workloads#mixed}.
 */
final class TidbRun implements Contender {
    static final String NAME = "drainer, TiDB";

    private final DrainerRun drainer;
    private final int tableRows;
    private final List<FakeTidbTable> tables = new ArrayList<>();
    private final Map<Place, List<Object>> changed = new HashMap<>();
    private @Nullable FakeCluster cluster;
    private @Nullable Drainer node;

    private record Place(FakeTidbTable table, int id) {}

    TidbRun(DrainerRun drainer, int tableRows) {
        this.drainer = drainer.installedFor("tidb");
        this.tableRows = tableRows;
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public void prepare(Workload workload) throws IOException, InterruptedException {
        cluster = FakeCluster.builder().start();
        cluster.ddl().createDatabase("bench");
        for (int index = 0; index < Workloads.SYSBENCH_TABLES; index++) {
            tables.add(cluster.ddl()
                    .restoreTable(
                            "bench",
                            "t" + index,
                            "id int",
                            "k int not null",
                            "c char(120) not null",
                            "pad char(60) not null",
                            "primary key (id)",
                            "key (k)"));
        }
        node = cluster.drainer(
                drainer.arena().scratch(), "bench", drainer.arena().downstream());
        for (int number = 0; number < workload.transactions(); number++) {
            FakeTransaction transaction = cluster.begin();
            update(transaction, place(1, number), 1, k -> (int) k + 1);
            String text = text(Integer.toString(-1 - number), 119);
            update(transaction, place(2, number), 2, c -> text);
            Place replaced = place(3, number);
            List<Object> fresh = rowOf(replaced.id(), number);
            transaction
                    .delete(replaced.table(), current(replaced))
                    .insert(replaced.table(), fresh)
                    .commit();
            changed.put(replaced, fresh);
        }
        changed.clear();
        drainer.archiveClasses(workload, node);
    }

    private void update(FakeTransaction transaction, Place place, int column, UnaryOperator<Object> change) {
        List<Object> before = current(place);
        List<Object> after = new ArrayList<>(before);
        after.set(column, change.apply(before.get(column)));
        transaction.update(place.table(), before, after);
        changed.put(place, after);
    }

    private Place place(int salt, int seed) {
        return new Place(tables.get(random(-salt, seed, tables.size())), 1 + random(salt, seed, tableRows));
    }

    private List<Object> current(Place place) {
        return changed.computeIfAbsent(place, untouched -> rowOf(place.id(), place.id()));
    }

    private static List<Object> rowOf(int id, int seed) {
        return row(id, random(0, seed, 100_000), text(Integer.toString(seed), 119), text(seed + ".5", 59));
    }

    @SuppressWarnings("deprecation") // MD5 only stands for MySQL's function of that name.
    private static int random(int salt, int seed, int bound) {
        String digest = Hashing.md5().hashString(salt + ":" + seed, UTF_8).toString();
        return (int) (Hashing.crc32().hashString(digest, UTF_8).padToLong() % bound);
    }

    private static String text(String seed, int length) {
        return Hashing.sha512().hashString(seed, UTF_8).toString().substring(0, length);
    }

    @Override
    public Timing catchUp() throws Exception {
        return drainer.arena().timed(() -> drainer.catchUp(node));
    }

    @Override
    public void close() {
        if (cluster != null) {
            cluster.close();
        }
    }
}
