package io.drainer.it.history;

import com.google.common.collect.ImmutableList;
import java.util.EnumSet;
import java.util.List;
import java.util.function.IntFunction;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.RandomDistribution;

/** Generates a few steps at a time. A fault comes with the work that makes it matter, which chance would seldom line up. */
final class Episodes {
    private static final Arbitrary<Integer> NODES = below(History.MOST_NODES);
    private static final Arbitrary<Integer> MACHINES = below(History.MACHINES);
    private static final Arbitrary<Integer> TABLES = below(2 * History.MOST_NODES);
    private static final Arbitrary<Step.Write> WRITES = Combinators.combine(TABLES, below(6), below(9))
            .as((table, key, rows) -> new Step.Write(table, key, rows + 1));
    private static final Arbitrary<Step.Mishap> MISHAPS =
            Arbitraries.of(EnumSet.complementOf(EnumSet.of(Step.Mishap.ARRIVES_LATE)));

    private static final Arbitrary<Step.Backlog> BACKLOGS = Combinators.combine(NODES, below(20), below(1_000_000))
            .as((node, transactions, seed) -> new Step.Backlog(node, transactions + 12, seed));

    /** So many polls receive any backlog, and so many batches apply it. */
    private static final int ALL = 40;

    private Episodes() {}

    /** Each kind of episode, as often as it deserves. */
    static List<Arbitrary<List<Step>>> kinds() {
        Arbitrary<List<Step>> work = Combinators.combine(WRITES, NODES, below(6), below(8))
                .as((write, node, receives, applies) -> List.of(write, new Step.Work(node, receives, applies)));
        Arbitrary<List<Step>> replaced =
                Combinators.combine(WRITES, NODES, MACHINES, below(3)).as(Episodes::replaced);
        return List.of(
                work,
                work,
                work,
                replaced,
                replaced,
                TABLES.map(table -> List.of(new Step.DropTable(table))),
                NODES.map(node -> List.of(new Step.WorkOfReplaced(node, 2, 3))),
                NODES.map(node -> List.of(new Step.Kill(node))),
                WRITES.map(write -> afterReceiving(write, new Step.Recover(write.table()))),
                trapped(Step.Call.ANY, 16, MISHAPS),
                trapped(Step.Call.ANY, 16, Arbitraries.just(Step.Mishap.FREEZE)),
                trapped(Step.Call.SAVE, 3, MISHAPS),
                trapped(Step.Call.DDL, 1, MISHAPS),
                trapped(Step.Call.COMMIT, 1, MISHAPS),
                trapped(Step.Call.COMMIT, 1, Arbitraries.of(Step.Mishap.REPLY_LOST, Step.Mishap.REQUEST_LOST)),
                outage(Step.Side.UPSTREAM),
                outage(Step.Side.DOWNSTREAM),
                Arbitraries.of(Step.Side.class).map(side -> List.of(new Step.Cut(side))),
                Combinators.combine(MACHINES, below(8))
                        .as((machine, steps) -> List.of(new Step.FillDisk(machine, steps + 2))),
                harmed(Arbitraries.just(Step.Harm.LOSE_FOLDER)),
                harmed(Arbitraries.of(Step.Harm.LOSE_SEGMENT, Step.Harm.FLIP_BYTE, Step.Harm.TEAR_TAIL)));
    }

    /** What the upstream holds before any node starts. */
    static Arbitrary<List<Step>> content() {
        return WRITES.<Step>map(write -> write).list().ofMinSize(1).ofMaxSize(4);
    }

    /** Episodes that leave a copy under way, or meet it there. */
    static List<Arbitrary<List<Step>>> kindsForACopy() {
        Arbitrary<List<Step>> changes = Arbitraries.<Step>oneOf(WRITES, TABLES.map(Step.DropTable::new))
                .list()
                .ofMinSize(1)
                .ofMaxSize(3);
        Arbitrary<List<Step>> meanwhile = Combinators.combine(NODES, below(40), changes, below(6))
                .as((node, skip, steps, applies) ->
                        List.of(new Step.Meanwhile(node, skip, steps), new Step.Work(node, 2, applies)));
        Arbitrary<Step> ends = Arbitraries.oneOf(
                NODES.map(Step.Kill::new),
                Combinators.combine(NODES, MACHINES).as(Step.Replace::new),
                Arbitraries.of(Step.Side.class).map(Step.Cut::new));
        return List.of(
                meanwhile,
                meanwhile,
                Combinators.combine(NODES, below(4), changes, ends)
                        .as((node, applies, steps, end) -> ImmutableList.<Step>builder()
                                .add(new Step.Work(node, 2, applies))
                                .addAll(steps)
                                .add(end)
                                .build()),
                trapped(Step.Call.COPY, 40, MISHAPS),
                // The saves of a copy all have one position, so that cannot be what orders them.
                trapped(Step.Call.SAVE, 4, Arbitraries.just(Step.Mishap.ARRIVES_LATE)),
                trapped(Step.Call.COMMIT, 4, MISHAPS),
                trapped(Step.Call.DDL, 4, MISHAPS));
    }

    /** Episodes that strike while a backlog is being applied on several lanes. */
    static List<Arbitrary<List<Step>>> kindsForLanes() {
        return List.of(
                backlogLeftHalfApplied(),
                trappedInBacklog(Step.Call.FURTHER_LANE, 20),
                trappedInBacklog(Step.Call.FURTHER_LANE, 20),
                trappedInBacklog(Step.Call.COMMIT_OF_A_FURTHER_LANE, 3),
                trappedInBacklog(Step.Call.COMMIT, 8),
                trappedInBacklog(Step.Call.SAVE, 16),
                trappedInBacklog(Step.Call.ANY, 150),
                amidBacklog(node -> List.of(new Step.Kill(node))),
                amidBacklog(node -> List.of(new Step.Recover(node))),
                amidBacklog(node -> List.of(new Step.Cut(Step.Side.DOWNSTREAM))),
                amidBacklog(node -> List.of(new Step.Outage(Step.Side.DOWNSTREAM, 1), new Step.Work(node, 0, 3))),
                amidBacklog(node -> List.of(new Step.DropTable(node), new Step.Work(node, ALL, ALL))),
                amidBacklog(node -> List.of(new Step.Replace(node, 0), new Step.WorkOfReplaced(node, 0, 3))),
                amidBacklog(node -> List.of(
                        new Step.Replace(node, 1), new Step.Work(node, ALL, 3), new Step.WorkOfReplaced(node, 0, 3))));
    }

    /** Whatever comes next finds lanes in the middle of their transactions. */
    static Arbitrary<List<Step>> backlogLeftHalfApplied() {
        return amidBacklog(node -> List.of());
    }

    private static Arbitrary<List<Step>> amidBacklog(IntFunction<List<Step>> then) {
        return Combinators.combine(BACKLOGS, below(8))
                .as((backlog, applies) -> ImmutableList.<Step>builder()
                        .add(
                                new Step.Work(backlog.node(), ALL, ALL),
                                backlog,
                                new Step.Work(backlog.node(), ALL, applies + 5))
                        .addAll(then.apply(backlog.node()))
                        .build());
    }

    /** After a freeze, the last step is the successor's. */
    private static Arbitrary<List<Step>> trappedInBacklog(Step.Call call, int skips) {
        return Combinators.combine(BACKLOGS, below(skips), MISHAPS, below(6))
                .as((backlog, skip, mishap, applies) -> List.of(
                        backlog,
                        new Step.Trap(backlog.node(), call, skip, mishap),
                        new Step.Work(backlog.node(), ALL, ALL),
                        new Step.Work(backlog.node(), ALL, applies)));
    }

    /** A write's first table is one of the node's with the same number. */
    private static Arbitrary<List<Step>> trapped(Step.Call call, int skips, Arbitrary<Step.Mishap> mishaps) {
        return Combinators.combine(WRITES, below(skips), mishaps)
                .as((write, skip, mishap) -> List.of(
                        write, new Step.Trap(write.table(), call, skip, mishap), new Step.Work(write.table(), 6, 8)));
    }

    private static Arbitrary<List<Step>> outage(Step.Side side) {
        return Combinators.combine(WRITES, below(6))
                .as((write, steps) ->
                        List.of(new Step.Outage(side, steps + 2), write, new Step.Work(write.table(), 2, 2)));
    }

    private static Arbitrary<List<Step>> harmed(Arbitrary<Step.Harm> harms) {
        return Combinators.combine(WRITES, harms, below(1000))
                .as((write, harm, where) -> afterReceiving(write, new Step.HarmRelay(write.table(), harm, where)));
    }

    private static List<Step> afterReceiving(Step.Write write, Step then) {
        return List.of(write, new Step.Work(write.table(), 4, 0), then);
    }

    /** The old owner has something in hand when it is replaced, and wakes before or after its successor has worked. */
    private static List<Step> replaced(Step write, int node, int machine, int headStart) {
        return List.of(
                new Step.Work(node, 6, 8),
                write,
                new Step.Work(node, 2, 0),
                new Step.Replace(node, machine),
                write,
                new Step.Work(node, headStart, headStart / 2),
                new Step.WorkOfReplaced(node, 4, 3));
    }

    private static Arbitrary<Integer> below(int bound) {
        return Arbitraries.integers().between(0, bound - 1).withDistribution(RandomDistribution.uniform());
    }
}
