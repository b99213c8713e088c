package io.drainer.it.history;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import io.drainer.engine.apply.Writers;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.Tuple;

/** What happens to some nodes that split the tables of one database, on two machines. */
public record History(Setup setup, List<Step> steps) {
    static final int MACHINES = 2;
    static final int MOST_NODES = 5;
    private static final Arbitrary<Integer> ANY_LANES = Arbitraries.of(1, 16, 16);

    /**
     * How the nodes are configured.
     *
     * @param overlap whether the last node also wants a table of the first
     * @param joined whether the store can join the downstream's transactions
     * @param copies whether the nodes begin with a copy
     * @param lanes the most that a node may use
     * @param schedule the seed that decides how the threads of each process take turns
     */
    public record Setup(
            int nodes,
            boolean overlap,
            boolean joined,
            boolean copies,
            int batchRows,
            int relayBytes,
            int lanes,
            long schedule) {
        int tables() {
            return 2 * nodes;
        }

        boolean wants(int node, int table) {
            return table % nodes == node || (overlap && node == nodes - 1 && table == 0);
        }
    }

    /** Any mix of up to that many episodes. */
    public static Arbitrary<History> upTo(int episodes) {
        return of(
                setups(false, ANY_LANES),
                Arbitraries.oneOf(Episodes.kinds())
                        .list()
                        .ofMaxSize(episodes)
                        .withSizeDistribution(RandomDistribution.uniform()));
    }

    /** The same for nodes that find rows upstream, and copy them first. Half of the episodes aim at the copy. */
    public static Arbitrary<History> withFirstCopy(int episodes) {
        Arbitrary<List<List<Step>>> later = Arbitraries.oneOf(
                        Arbitraries.oneOf(Episodes.kinds()), Arbitraries.oneOf(Episodes.kindsForACopy()))
                .list()
                .ofMaxSize(episodes)
                .withSizeDistribution(RandomDistribution.uniform());
        return of(
                setups(true, ANY_LANES),
                Combinators.combine(Episodes.content(), later)
                        .as((content, rest) -> ImmutableList.<List<Step>>builder()
                                .add(content)
                                .addAll(rest)
                                .build()));
    }

    /** Nodes that fall behind and catch up on lanes. Two thirds of the episodes aim at those. */
    public static Arbitrary<History> withBacklogs(int episodes) {
        Arbitrary<List<Step>> aimed = Arbitraries.oneOf(Episodes.kindsForLanes());
        return of(
                setups(
                        false,
                        Arbitraries.of(4, 5, 8),
                        Arbitraries.of(1 << 20, 1 << 20, 1500),
                        Arbitraries.of(2, 3, 16, 16)),
                Arbitraries.oneOf(aimed, aimed, Arbitraries.oneOf(Episodes.kinds()))
                        .list()
                        .ofMaxSize(episodes)
                        .withSizeDistribution(RandomDistribution.uniform()));
    }

    /** Nearly every kind of episode once, in any order: for servers that leave time for only a few histories. */
    public static Arbitrary<History> withEveryFault() {
        // That each may be left out lets a failure shrink.
        List<Arbitrary<List<Step>>> optional = Stream.concat(
                        Episodes.kinds().stream(), Stream.of(Episodes.backlogLeftHalfApplied()))
                .map(kind ->
                        Arbitraries.frequencyOf(Tuple.of(1, Arbitraries.just(List.<Step>of())), Tuple.of(19, kind)))
                .toList();
        return of(
                setups(false, Arbitraries.of(3, 16, 16)),
                Combinators.combine(
                                Combinators.combine(optional).as(List::copyOf),
                                Arbitraries.longs().withDistribution(RandomDistribution.uniform()))
                        .as((episodes, order) -> {
                            List<List<Step>> shuffled = new ArrayList<>(episodes);
                            Collections.shuffle(shuffled, new Random(order));
                            return shuffled;
                        }));
    }

    private static Arbitrary<Setup> setups(boolean copies, Arbitrary<Integer> mostLanes) {
        return setups(copies, Arbitraries.of(100, 5, 2), Arbitraries.of(1 << 20, 1500, 400), mostLanes);
    }

    private static Arbitrary<Setup> setups(
            boolean copies, Arbitrary<Integer> batchRows, Arbitrary<Integer> relayBytes, Arbitrary<Integer> mostLanes) {
        return Combinators.combine(
                        Arbitraries.of(2, 3, 4, MOST_NODES),
                        Arbitraries.of(false, false, true),
                        Arbitraries.of(true, true, false),
                        batchRows,
                        relayBytes,
                        mostLanes,
                        Arbitraries.longs()
                                .withDistribution(RandomDistribution.uniform())
                                .withoutEdgeCases())
                .as((nodes, overlap, joined, rows, bytes, lanes, schedule) ->
                        new Setup(nodes, overlap, joined, copies, rows, bytes, lanes, schedule));
    }

    private static Arbitrary<History> of(Arbitrary<Setup> setups, Arbitrary<List<List<Step>>> episodes) {
        return Combinators.combine(setups, episodes)
                .as((setup, each) ->
                        new History(setup, each.stream().flatMap(List::stream).toList()));
    }

    /** Plays the history, then ends all faults and lets the nodes catch up. Fails at the first broken promise. */
    public void play(HistoryUpstream upstream, HistoryDownstream downstream, Tally tally) {
        play(upstream, downstream, tally, UnaryOperator.identity());
    }

    /** The same, with something between each applier and its writers. */
    public void play(
            HistoryUpstream upstream, HistoryDownstream downstream, Tally tally, UnaryOperator<Writers> writers) {
        try (Playback playback = new Playback(this, upstream, downstream, tally, writers)) {
            playback.run();
        }
    }

    @Override
    public String toString() {
        return steps.stream().map(Step::toString).collect(joining("\n    ", setup + "\n    ", ""));
    }
}
