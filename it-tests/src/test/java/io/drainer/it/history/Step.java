package io.drainer.it.history;

import java.util.List;

/** One thing that happens in a history. Nodes and tables are numbers, taken modulo how many there are. */
sealed interface Step {
    /** An upstream transaction over several tables, after the creation of those that do not exist. */
    record Write(int table, int key, int rows) implements Step {}

    /** So many small transactions on the tables of one node, which are drawn from the seed. */
    record Backlog(int node, int transactions, int seed) implements Step {}

    record DropTable(int table) implements Step {}

    /** The node's newest process, which is started if there is none, steps its receiver and then its applier. */
    record Work(int node, int receives, int applies) implements Step {}

    /** The same, by the processes that have been replaced and do not know it yet. */
    record WorkOfReplaced(int node, int receives, int applies) implements Step {}

    /** The node's process stands still, and a standby on that machine takes over. */
    record Replace(int node, int machine) implements Step {}

    record Kill(int node) implements Step {}

    /** Kills the node's processes, and runs {@code recover}. */
    record Recover(int node) implements Step {}

    /** A mishap awaits the node's process, at the call of that kind which follows {@code skip} others. */
    record Trap(int node, Call call, int skip, Mishap mishap) implements Step {}

    /** The upstream takes these steps inside a call of the node's copy: the one that follows {@code skip} others. */
    record Meanwhile(int node, int skip, List<Step> steps) implements Step {}

    record Outage(Side side, int steps) implements Step {}

    record Cut(Side side) implements Step {}

    record FillDisk(int machine, int steps) implements Step {}

    /** Harms the relay log on the machine that the node last ran on. {@code where} picks the segment and the byte. */
    record HarmRelay(int node, Harm harm, int where) implements Step {}

    enum Side {
        UPSTREAM,
        DOWNSTREAM
    }

    /** Kinds of call to a source, a sink or a store. */
    enum Call {
        ANY,
        COMMIT,
        SAVE,
        DDL,
        /** To what a copy reads on either side. */
        COPY,
        /** On any lane but the first, or to open one. */
        FURTHER_LANE,
        COMMIT_OF_A_FURTHER_LANE
    }

    enum Mishap {
        /** The call fails, with no effect. */
        REQUEST_LOST,
        /** The call has its effect, and then fails. */
        REPLY_LOST,
        CRASH_BEFORE,
        CRASH_AFTER,
        /** The process stands still before the call, while a standby takes over and the history goes on. */
        FREEZE,
        /** The call fails, and still arrives, after the next of its kind. */
        ARRIVES_LATE
    }

    enum Harm {
        LOSE_FOLDER,
        LOSE_SEGMENT,
        FLIP_BYTE,
        /** A power loss, which kills the node too. */
        TEAR_TAIL
    }
}
