package io.drainer.checkpoint;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What every {@link CheckpointStore} must do. A backend's test extends this class. */
@Timeout(120)
public abstract class CheckpointStoreContract {
    protected static final NodeId ORDERS = new NodeId("orders");
    protected static final NodeId USERS = new NodeId("users");
    protected static final TableName CARTS = new TableName("shop", "carts");
    protected static final TableName ITEMS = new TableName("shop", "items");
    protected static final TableName STOCK = new TableName("depot", "stock");

    /** Text that breaks careless quoting, escaping, formatting or encoding. */
    protected static final String AWKWARD = "it's \"50%s\" \\' ? {fn x} `é` 表 😀 \0\n\t; -- ";

    /** A part that a store may keep apart from the others, for its size. */
    protected static final String LARGE = AWKWARD.repeat(2000);

    private static final int RIVALS = 6;
    private static final int ROUNDS = 5;
    private static final String SERVER = "3e11fa47-71ca-11e1-9e33-c80aa9429562";

    private final List<CheckpointStore> opened = new ArrayList<>();

    /** Opens the store as one more process would. Within a test all share their storage, which starts out absent. */
    protected abstract CheckpointStore openStore() throws Exception;

    /** Whether nothing at all has been created for the store, not even an empty table or folder. */
    protected abstract boolean storageIsUntouched() throws Exception;

    protected final CheckpointStore store() {
        return process(0);
    }

    /** The store as the process of that number has it open. */
    protected final synchronized CheckpointStore process(int number) {
        try {
            while (opened.size() <= number) {
                opened.add(openStore());
            }
            return opened.get(number);
        } catch (Exception e) {
            throw new AssertionError("could not open the store", e);
        }
    }

    @AfterEach
    protected final void closeStores() {
        opened.forEach(CheckpointStore::close);
    }

    @CanIgnoreReturnValue
    protected final Lease takeOver(NodeId node) {
        return store().acquire(node, store().node(node).map(NodeRecord::epoch).orElse(0L), "owner of " + node);
    }

    protected final NodeRecord record(NodeId node) {
        return store().node(node).orElseThrow();
    }

    protected static Position position(long number) {
        return GtidSet.parse(SERVER + ":1-" + number);
    }

    protected static Checkpoint checkpointAt(long number) {
        return new Checkpoint(SERVER, position(number), Map.of());
    }

    protected static Checkpoint checkpointAt(long number, Map<String, String> parts) {
        return new Checkpoint(
                SERVER, position(number), Maps.transformValues(parts, text -> new Checkpoint.Part(1, text)));
    }

    protected static void assertFenced(ThrowingCallable write) {
        assertThatThrownBy(write).isInstanceOf(StoreException.Fenced.class);
    }

    @Test
    public void anEmptyStoreAnswersNothingAndReadsCreateNothing() throws Exception {
        assertThat(store().location()).isNotBlank();
        assertThat(store().checkpoint(ORDERS)).isEmpty();
        assertThat(store().node(ORDERS)).isEmpty();
        assertThat(store().nodes()).isEmpty();
        assertThat(store().claims()).isEmpty();
        store().requireWritable();
        assertFenced(() -> store().acquire(ORDERS, 7, "saw a node that is not there"));
        assertThat(storageIsUntouched()).isTrue();
    }

    @Test
    public void anAcquiredNodeIsRunningAndHasNoCheckpointYet() {
        Lease lease = store().acquire(ORDERS, 0, AWKWARD);

        NodeRecord record = process(1).node(ORDERS).orElseThrow();
        assertThat(lease.node()).isEqualTo(ORDERS);
        assertThat(record.epoch()).isEqualTo(lease.epoch()).isPositive();
        assertThat(record.owner()).isEqualTo(AWKWARD);
        assertThat(record.report()).isEqualTo(Report.of(NodeState.RUNNING));
        assertThat(record.readAt())
                .isBetween(record.renewedAt(), record.renewedAt().plus(Duration.ofMinutes(10)));
        assertThat(process(1).checkpoint(ORDERS)).isEmpty();
        store().requireWritable();
        assertThat(store().nodes()).extracting(NodeRecord::node).containsExactly(ORDERS);
    }

    @Test
    public void aTakeoverRaisesTheEpochAndKeepsCheckpointAndClaims() {
        Lease first = takeOver(ORDERS);
        store().save(first, null, checkpointAt(5));
        store().claim(first, Set.of(CARTS));
        store().renew(first, new Report(NodeState.FAILED, position(6), Duration.ofSeconds(1), "broken"));
        store().close();

        CheckpointStore successor = process(1);
        Lease second = successor.acquire(ORDERS, first.epoch(), "successor");

        assertThat(second.epoch()).isGreaterThan(first.epoch());
        assertThat(successor.node(ORDERS).map(NodeRecord::owner)).contains("successor");
        assertThat(successor.node(ORDERS).map(NodeRecord::report)).contains(Report.of(NodeState.RUNNING));
        assertThat(successor.checkpoint(ORDERS)).contains(checkpointAt(5));
        assertThat(successor.claims()).isEqualTo(Map.of(CARTS, ORDERS));
    }

    @Test
    public void acquiringNeedsTheCurrentEpoch() {
        Lease old = takeOver(ORDERS);
        Lease current = takeOver(ORDERS);
        for (long seen : new long[] {0, old.epoch(), current.epoch() + 1}) {
            assertFenced(() -> process(1).acquire(ORDERS, seen, "late"));
        }
        assertThat(record(ORDERS).epoch()).isEqualTo(current.epoch());
    }

    @Test
    public void idsThatLookAlikeAreDifferentNodesAndAreListedInOrder() {
        List<NodeId> ids = Stream.of(
                        "e",
                        "E",
                        "é",
                        "e\u0301",
                        "ss",
                        "ß",
                        "a b",
                        "a_b",
                        "a/b",
                        "a\\b",
                        "a%",
                        ".",
                        "..",
                        "../e",
                        "it's",
                        "\"?\"",
                        "😀",
                        "😁",
                        "\uff21",
                        "1",
                        "01",
                        "NULL",
                        "x".repeat(128),
                        "x".repeat(127) + "X",
                        "表".repeat(42))
                .map(NodeId::new)
                .toList();
        for (NodeId id : ids) {
            Lease lease = store().acquire(id, 0, "first");
            store().save(lease, null, checkpointAt(ids.indexOf(id) + 1L));
            store().claim(lease, Set.of(new TableName("shop", "t" + ids.indexOf(id))));
        }

        for (NodeId id : ids) {
            assertThat(store().checkpoint(id)).contains(checkpointAt(ids.indexOf(id) + 1L));
        }
        assertThat(store().claims().values()).containsExactlyInAnyOrderElementsOf(ids);
        assertThat(store().nodes())
                .extracting(NodeRecord::node)
                .containsExactlyElementsOf(ImmutableList.sortedCopyOf(ids));
    }

    @Test
    public void eachRevisionComesBackWholeWhicheverPartsHaveChanged() {
        Lease lease = takeOver(ORDERS);
        store().save(lease, null, checkpointAt(1, Map.of("copy", LARGE)));
        Revision last = store().revision(ORDERS).orElseThrow();

        for (Checkpoint next : List.of(
                checkpointAt(2, Map.of("copy", LARGE)),
                checkpointAt(3, Map.of("copy", LARGE, "ddl", AWKWARD)),
                checkpointAt(3, Map.of("copy", LARGE + 1, "ddl", AWKWARD)),
                checkpointAt(3, Map.of("copy", LARGE + 1, "ddl", LARGE)),
                checkpointAt(4, Map.of("copy", "small", "ddl", LARGE)),
                checkpointAt(5),
                checkpointAt(5, Map.of("copy", LARGE)))) {
            last = store().revise(lease, last, next);

            assertThat(last.checkpoint()).isEqualTo(next);
            assertThat(process(1).revision(ORDERS)).contains(last);
            assertThat(process(1).checkpoint(ORDERS)).contains(next);
        }
        Lease successor = takeOver(ORDERS);
        assertThat(store().revision(ORDERS)).contains(last);
        store().save(successor, position(5), checkpointAt(6));
        assertThat(store().revision(ORDERS)).contains(new Revision(0, checkpointAt(6)));
    }

    @Test
    public void aRevisionNeedsTheLeaseAndThePosition() {
        Lease old = takeOver(ORDERS);
        store().save(old, null, checkpointAt(5));
        Revision stored = store().revision(ORDERS).orElseThrow();
        Lease current = takeOver(ORDERS);
        Checkpoint next = checkpointAt(6, Map.of("copy", LARGE));

        assertFenced(() -> store().revise(old, stored, next));
        assertFenced(() -> store().revise(current, new Revision(0, checkpointAt(4)), next));

        assertThat(store().revision(ORDERS)).contains(stored);
    }

    @Test
    public void everyKindOfCheckpointComesBackUnchanged() {
        Lease lease = takeOver(ORDERS);
        Map<String, Checkpoint.Part> parts =
                Map.of("ddl", new Checkpoint.Part(1, AWKWARD), AWKWARD, new Checkpoint.Part(7, ""));
        String manyServers = IntStream.range(0, 3_000)
                .mapToObj(index -> new UUID(1, index) + ":1-5:tag:7")
                .collect(joining(","));
        Position from = null;
        for (Checkpoint next : List.of(
                new Checkpoint("", GtidSet.EMPTY, Map.of()),
                new Checkpoint("7", new CommitTimestamp(Long.MAX_VALUE), parts),
                new Checkpoint(AWKWARD, new BinlogOffset("it's\\é.000012", 5_000_000_000L), parts),
                new Checkpoint(
                        SERVER,
                        GtidSet.parse(manyServers),
                        Map.of("copy", new Checkpoint.Part(1, "é".repeat(500_000)))),
                checkpointAt(1),
                checkpointAt(1))) {
            store().save(lease, from, next);
            assertThat(process(1).checkpoint(ORDERS)).contains(next);
            from = next.position();
        }
    }

    @Test
    public void aSaveNeedsTheStoredPosition() {
        Lease lease = takeOver(ORDERS);
        assertFenced(() -> store().save(lease, GtidSet.EMPTY, checkpointAt(2)));
        assertThat(store().checkpoint(ORDERS)).isEmpty();

        Checkpoint stored = new Checkpoint(SERVER, new BinlogOffset("binlog.000002", 4), Map.of());
        store().save(lease, null, stored);
        assertFenced(() -> store().save(lease, null, checkpointAt(3)));
        assertFenced(() -> store().save(lease, new BinlogOffset("binlog.000001", 4), checkpointAt(3)));
        assertFenced(() -> store().save(lease, new BinlogOffset("BINLOG.000002", 4), checkpointAt(3)));
        assertThat(store().checkpoint(ORDERS)).contains(stored);
    }

    @Test
    public void aRenewalPublishesTheReportAndMovesTheTime() {
        Lease lease = takeOver(ORDERS);
        for (NodeState state : NodeState.values()) {
            for (Report report : List.of(
                    new Report(state, position(9), Duration.ofMillis(1_234), AWKWARD.repeat(3_000)),
                    new Report(state, GtidSet.EMPTY, Duration.ZERO, ""),
                    Report.of(state))) {
                Instant before = record(ORDERS).readAt().truncatedTo(ChronoUnit.MILLIS);
                store().renew(lease, report);
                NodeRecord record = process(1).node(ORDERS).orElseThrow();
                assertThat(record.report()).isEqualTo(report);
                assertThat(record.renewedAt()).isAfterOrEqualTo(before);
                assertThat(record.epoch()).isEqualTo(lease.epoch());
                assertThat(record.owner()).isEqualTo("owner of orders");
            }
        }
    }

    @Test
    public void aReplacedOwnerCanWriteNothing() {
        Lease old = takeOver(ORDERS);
        store().save(old, null, checkpointAt(1));
        store().claim(old, Set.of(CARTS));
        store().claim(takeOver(USERS), Set.of(STOCK));
        process(1).acquire(ORDERS, old.epoch(), "successor");

        assertEveryWriteIsFenced(old);

        assertThat(store().checkpoint(ORDERS)).contains(checkpointAt(1));
        assertThat(store().claims()).isEqualTo(Map.of(CARTS, ORDERS, STOCK, USERS));
        assertThat(record(ORDERS).report()).isEqualTo(Report.of(NodeState.RUNNING));
    }

    private void assertEveryWriteIsFenced(Lease lease) {
        assertFenced(() -> store().save(lease, null, checkpointAt(2)));
        assertFenced(() -> store().save(lease, position(1), checkpointAt(2)));
        assertFenced(() -> store().renew(lease, Report.of(NodeState.STOPPED)));
        for (Set<TableName> tables : List.of(Set.of(CARTS), Set.of(ITEMS), Set.of(STOCK), Set.<TableName>of())) {
            assertFenced(() -> store().claim(lease, tables));
            assertFenced(() -> store().release(lease, tables));
        }
        assertFenced(() -> store().remove(lease));
    }

    @Test
    public void removalForgetsTheNodeButNotItsEpochs() {
        store().claim(takeOver(USERS), Set.of(STOCK));
        Lease first = takeOver(ORDERS);
        Lease removed = takeOver(ORDERS);
        store().save(removed, null, checkpointAt(1));
        store().claim(removed, Set.of(CARTS));

        store().remove(removed);

        assertEveryWriteIsFenced(removed);
        assertThat(store().checkpoint(ORDERS)).isEmpty();
        assertThat(store().node(ORDERS)).isEmpty();
        assertThat(store().nodes()).extracting(NodeRecord::node).containsExactly(USERS);
        assertThat(store().claims()).isEqualTo(Map.of(STOCK, USERS));
        assertFenced(() -> store().acquire(ORDERS, removed.epoch(), "saw it before the removal"));

        assertThat(process(1).acquire(ORDERS, 0, "anew").epoch()).isGreaterThan(removed.epoch());
        assertEveryWriteIsFenced(first);
        assertEveryWriteIsFenced(removed);
        assertThat(store().checkpoint(ORDERS)).isEmpty();
        assertThat(store().claims()).isEqualTo(Map.of(STOCK, USERS));
    }

    @Test
    public void claimsAreAllOrNothingAndOnlyTheirHolderReleasesThem() {
        Lease orders = takeOver(ORDERS);
        Lease users = takeOver(USERS);
        store().claim(orders, Set.of());
        store().claim(orders, Set.of(CARTS));
        store().claim(orders, Set.of(CARTS, ITEMS));

        assertThatThrownBy(() -> store().claim(users, Set.of(STOCK, CARTS, ITEMS)))
                .isInstanceOfSatisfying(
                        StoreException.Claimed.class,
                        refusal -> assertThat(refusal.holders()).isEqualTo(Map.of(CARTS, ORDERS, ITEMS, ORDERS)));
        store().release(users, Set.of(CARTS));
        store().release(orders, Set.of());
        assertThat(store().claims()).isEqualTo(Map.of(CARTS, ORDERS, ITEMS, ORDERS));

        store().release(orders, Set.of(CARTS, STOCK));
        store().claim(users, Set.of(CARTS, STOCK));
        assertThat(process(1).claims()).isEqualTo(Map.of(CARTS, USERS, ITEMS, ORDERS, STOCK, USERS));
    }

    @Test
    public void tableNamesAreComparedExactly() {
        Set<TableName> ours = Set.of(CARTS, new TableName("a.b", "c"), new TableName("é", "表".repeat(64)));
        Set<TableName> theirs = Set.of(
                new TableName("Shop", "carts"),
                new TableName("shop", "Carts"),
                new TableName("shop", "cärts"),
                new TableName("a", "b.c"),
                new TableName("it's", "`\\%?\""));
        Lease users = takeOver(USERS);
        store().claim(takeOver(ORDERS), ours);
        store().claim(users, theirs);
        assertThat(store().claims().keySet()).containsExactlyInAnyOrderElementsOf(Sets.union(ours, theirs));

        store().release(users, Sets.union(ours, theirs));
        assertThat(store().claims()).isEqualTo(Maps.toMap(ours, table -> ORDERS));
    }

    @Test
    public void aNodeCanHoldTenThousandTables() {
        Set<TableName> tables = IntStream.range(0, 10_000)
                .mapToObj(index -> new TableName("shard_" + index % 100, "table_" + index))
                .collect(toImmutableSet());
        Lease lease = takeOver(ORDERS);
        store().claim(lease, tables);
        store().claim(lease, tables);
        assertThat(store().claims()).isEqualTo(Maps.toMap(tables, table -> ORDERS));

        store().release(lease, tables);
        assertThat(store().claims()).isEmpty();
    }

    @Test
    public void simultaneousFirstStartsAllSucceed() throws Exception {
        List<NodeId> started = race(2 * RIVALS, number -> {
            NodeId node = new NodeId("node-" + number);
            assertThat(process(number).checkpoint(node)).isEmpty();
            Lease lease = process(number).acquire(node, 0, "first");
            process(number).claim(lease, Set.of(new TableName("shop", "t" + number)));
            process(number).save(lease, null, checkpointAt(1));
            return node;
        });

        assertThat(started).hasSize(2 * RIVALS);
        assertThat(store().nodes()).extracting(NodeRecord::node).containsExactlyInAnyOrderElementsOf(started);
        assertThat(store().claims().values()).containsExactlyInAnyOrderElementsOf(started);
    }

    @Test
    public void ofRivalsThatSawOneEpochExactlyOneWins() throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            long seen = store().node(ORDERS).map(NodeRecord::epoch).orElse(0L);
            Map.Entry<Integer, Lease> winner = onlyWinner(race(
                    RIVALS, number -> Map.entry(number, process(number).acquire(ORDERS, seen, "rival " + number))));

            assertThat(record(ORDERS).owner()).isEqualTo("rival " + winner.getKey());
            assertThat(record(ORDERS).epoch()).isEqualTo(winner.getValue().epoch());
            if (round % 2 == 1) {
                process(winner.getKey()).remove(winner.getValue());
            }
        }
    }

    @Test
    public void ofRivalsThatWantOneTableExactlyOneWinsAndTheRestGetNothing() throws Exception {
        List<Lease> leases = race(RIVALS, number -> process(number).acquire(new NodeId("node-" + number), 0, "rival"));
        for (int round = 0; round < 2 * ROUNDS; round++) {
            int winner = onlyWinner(race(RIVALS, number -> {
                process(number).claim(leases.get(number), Set.of(CARTS, new TableName("own", "t" + number)));
                return number;
            }));

            Set<TableName> won = Set.of(CARTS, new TableName("own", "t" + winner));
            assertThat(store().claims())
                    .isEqualTo(Maps.toMap(won, table -> leases.get(winner).node()));
            process(winner).release(leases.get(winner), won);
        }
    }

    @Test
    public void ofThreadsThatSaveFromOnePositionExactlyOneWins() throws Exception {
        Lease lease = takeOver(ORDERS);
        int winner = onlyWinner(race(RIVALS, number -> {
            store().save(lease, null, checkpointAt(number + 1L));
            return number;
        }));
        assertThat(store().checkpoint(ORDERS)).contains(checkpointAt(winner + 1L));
    }

    @Test
    public void aSuccessorReadsExactlyTheLastSaveThatSucceeded() throws Exception {
        store().save(takeOver(ORDERS), null, checkpointAt(1));
        AtomicLong saved = new AtomicLong(1);
        for (int round = 0; round < ROUNDS; round++) {
            Lease old = takeOver(ORDERS);
            Checkpoint read = onlyWinner(race(2, number -> {
                while (number == 0) {
                    store().save(old, position(saved.get()), checkpointAt(saved.get() + 1));
                    saved.incrementAndGet();
                }
                process(1).acquire(ORDERS, old.epoch(), "successor");
                return process(1).checkpoint(ORDERS).orElseThrow();
            }));
            assertThat(read).isEqualTo(checkpointAt(saved.get()));
            assertThat(store().checkpoint(ORDERS)).contains(read);
        }
    }

    @Test
    public void readersMissNothingDuringTakeovers() throws Exception {
        Lease lease = takeOver(ORDERS);
        store().save(lease, null, checkpointAt(1));
        store().claim(lease, Set.of(CARTS));
        AtomicBoolean done = new AtomicBoolean();
        List<Integer> finished = race(2, number -> {
            if (number == 0) {
                try {
                    IntStream.range(0, 10 * ROUNDS).forEach(round -> takeOver(ORDERS));
                } finally {
                    done.set(true);
                }
            }
            while (!done.get()) {
                assertThat(process(1).checkpoint(ORDERS)).contains(checkpointAt(1));
                assertThat(process(1).nodes()).hasSize(1);
                assertThat(process(1).claims()).isEqualTo(Map.of(CARTS, ORDERS));
            }
            return number;
        });
        assertThat(finished).hasSize(2);
    }

    private static <T> T onlyWinner(List<T> winners) {
        assertThat(winners).hasSize(1);
        return winners.get(0);
    }

    /** Starts the runners together. Returns, in their order, the results of those not refused as fenced or claimed. */
    private static <T> List<T> race(int runners, IntFunction<T> runner) throws Exception {
        CyclicBarrier start = new CyclicBarrier(runners);
        List<Callable<Optional<T>>> tasks = new ArrayList<>();
        IntStream.range(0, runners)
                .forEach(number -> tasks.add(() -> {
                    start.await();
                    try {
                        return Optional.of(runner.apply(number));
                    } catch (StoreException.Fenced | StoreException.Claimed lost) {
                        return Optional.empty();
                    }
                }));
        ExecutorService threads = Executors.newFixedThreadPool(runners);
        try {
            List<T> results = new ArrayList<>();
            for (Future<Optional<T>> outcome : threads.invokeAll(tasks)) {
                outcome.get().ifPresent(results::add);
            }
            return results;
        } finally {
            threads.shutdownNow();
        }
    }
}
