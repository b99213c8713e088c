package io.drainer.state;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Progress;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A checkpoint with its parts understood: all that is needed to go on after a crash.
 *
 * @param replay changes after the position that the downstream may hold already
 * @param intent the DDL statement that was about to run
 * @param databaseDefaults see {@link SchemaChange#databaseDefaults}
 * @param logOffset see {@link LogPlace#offset}
 * @param copy the tables that do not stand at the position
 * @param stamp that of the {@link Marker mark} which the downstream has to bear; null if the node has left none
 * @param placement which upstream tables those of the downstream came from
 */
public record ResumeState(
        Progress progress,
        @Nullable ReplayWindow replay,
        @Nullable DdlIntent intent,
        Map<String, String> databaseDefaults,
        @Nullable String logOffset,
        CopyState copy,
        Skips skips,
        @Nullable String stamp,
        Placement placement,
        Set<Doubt> doubts) {
    /**
     * Transactions that must be applied idempotently.
     *
     * @param through the last of them; null for all that the upstream has committed when we first reach it
     * @param atomic whether they are one commit, whose outcome its {@link Marker mark} tells, so that none is replayed
     * @param written if they are one transaction that stopped at a known row, so that none is
     *     replayed: how many of its changes each table holds
     */
    public record ReplayWindow(
            @Nullable Position through,
            boolean atomic,
            @Nullable Map<TableName, Integer> written) {
        public ReplayWindow(@Nullable Position through) {
            this(through, false, null);
        }
    }

    /**
     * How far the statements of one transaction have got. Those before number {@code statement} have run.
     *
     * @param evidence the downstream's state before that one was sent; null if it was not sent
     */
    public record DdlIntent(
            Position transaction, int statement, @Nullable String evidence) {}

    public ResumeState {
        databaseDefaults = ImmutableSortedMap.copyOf(databaseDefaults);
        // A copy compares the shapes itself.
        doubts = doubts.isEmpty()
                ? Set.of()
                : Set.copyOf(Sets.filter(doubts, doubt -> !copy.pending().contains(doubt.target())));
    }

    public static ResumeState at(Progress progress) {
        return new ResumeState(
                progress, null, null, Map.of(), null, CopyState.NONE, Skips.NONE, null, Placement.UNKNOWN, Set.of());
    }

    /** Whether the downstream may still hold later changes once the node has got that far. */
    public boolean isInDoubtAt(Progress reached) {
        ResumeState then = advancedTo(reached);
        return then.replay != null || then.intent != null;
    }

    /** Moves on, dropping what the new position has left behind. */
    public ResumeState advancedTo(Progress next) {
        boolean replayed =
                replay != null && replay.through() != null && next.position().covers(replay.through());
        boolean executed = intent != null && next.position().covers(intent.transaction());
        return new ResumeState(
                next,
                replayed ? null : replay,
                executed ? null : intent,
                databaseDefaults,
                logOffset,
                copy.advancedTo(next.position()),
                skips,
                stamp,
                placement,
                doubts);
    }

    /** Moves on to a place in a log. */
    public ResumeState advancedTo(LogPlace place) {
        ResumeState next = advancedTo(place.progress());
        return new ResumeState(
                next.progress,
                next.replay,
                next.intent,
                databaseDefaults,
                place.offset(),
                next.copy,
                skips,
                stamp,
                placement,
                doubts);
    }

    /** Widens the replay window. */
    ResumeState replayingThrough(Position end) {
        Position through = replay == null || replay.through() == null
                ? end
                : replay.through().plus(end);
        return new ResumeState(
                progress,
                new ReplayWindow(through),
                intent,
                databaseDefaults,
                logOffset,
                copy,
                skips,
                stamp,
                placement,
                doubts);
    }

    /** Announces a commit that bears a mark. */
    ResumeState committingThrough(Position end) {
        return replay == null ? withReplay(new ReplayWindow(end, true, null)) : replayingThrough(end);
    }

    public ResumeState withReplay(@Nullable ReplayWindow next) {
        return new ResumeState(
                progress, next, intent, databaseDefaults, logOffset, copy, skips, stamp, placement, doubts);
    }

    public ResumeState withIntent(@Nullable DdlIntent next) {
        return new ResumeState(
                progress, replay, next, databaseDefaults, logOffset, copy, skips, stamp, placement, doubts);
    }

    public ResumeState withDatabaseDefaults(Map<String, String> next) {
        return new ResumeState(progress, replay, intent, next, logOffset, copy, skips, stamp, placement, doubts);
    }

    public ResumeState withCopy(CopyState next) {
        return new ResumeState(
                progress, replay, intent, databaseDefaults, logOffset, next, skips, stamp, placement, doubts);
    }

    public ResumeState withSkips(Skips next) {
        return new ResumeState(
                progress, replay, intent, databaseDefaults, logOffset, copy, next, stamp, placement, doubts);
    }

    public ResumeState withPlacement(Placement next) {
        return new ResumeState(progress, replay, intent, databaseDefaults, logOffset, copy, skips, stamp, next, doubts);
    }

    public ResumeState withDoubts(Set<Doubt> next) {
        return new ResumeState(
                progress, replay, intent, databaseDefaults, logOffset, copy, skips, stamp, placement, next);
    }

    ResumeState withStamp(@Nullable String next) {
        return new ResumeState(
                progress, replay, intent, databaseDefaults, logOffset, copy, skips, next, placement, doubts);
    }

    /** As one line of text, for the copies that are kept outside the store. */
    public String print() {
        return CheckpointParts.print(toCheckpoint());
    }

    /** The inverse of {@link #print}. It fails as {@link #of} does. */
    public static ResumeState parse(NodeId node, String text) {
        return of(node, CheckpointParts.parse(node, text));
    }

    public Checkpoint toCheckpoint() {
        return CheckpointParts.encode(this);
    }

    /**
     * Reads a node's checkpoint.
     *
     * @throws DrainerException if a part is unknown, newer than this release, or damaged
     */
    public static ResumeState of(NodeId node, Checkpoint checkpoint) {
        return CheckpointParts.decode(node, checkpoint);
    }
}
