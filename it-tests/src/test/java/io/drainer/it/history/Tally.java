package io.drainer.it.history;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import java.util.EnumSet;
import java.util.stream.Stream;

/** Counts what really happened, as opposed to what was planned, so that an idle generator shows. */
public final class Tally {
    /** First come those that every suite can have, and then those that take a copy, a backlog or the fake downstream. */
    public enum Event {
        HISTORY,
        UPSTREAM_TRANSACTION,
        CHECKPOINT_MOVED,
        STEP_FAILED_IN_UPSTREAM_OUTAGE,
        STEP_FAILED_IN_DOWNSTREAM_OUTAGE,
        CONNECTIONS_CUT,
        REQUEST_LOST,
        REPLY_LOST,
        COMMIT_OF_UNKNOWN_OUTCOME,
        CRASH,
        FREEZE_INSIDE_A_CALL,
        TAKEOVER_FROM_A_LIVE_OWNER,
        REPLACED_OWNER_FENCED,
        RECOVER,
        REPLAY_WINDOW_LEFT_OPEN,
        DDL_LEFT_UNFINISHED,
        OVERLAP_STOPPED,
        RELAY_AT_ITS_CAP,
        RELAY_FOLDER_LOST,
        RELAY_SEGMENT_HARMED,
        RELAY_STALE,
        DISK_FILLED,
        LANES_OVERLAPPED,
        LANES_OVERLAPPED_BETWEEN_STEPS,
        TABLE_AHEAD_OF_THE_STREAM,
        TABLE_LEFT_UNFINISHED,
        TABLE_JOINED_A_RUNNING_COPY,
        WRITE_INSIDE_A_CALL_OF_THE_COPY,
        KILL_DURING_COPY,
        OUTAGE_DURING_COPY,
        TAKEOVER_DURING_COPY,
        SAVE_ARRIVED_LATE,
        FOUR_LANES_OVERLAPPED,
        PART_OF_A_BATCH_HELD_BACK,
        CHECKPOINT_ON_A_FURTHER_LANE,
        MARK_ON_A_FURTHER_LANE,
        LANE_WAITED_FOR_A_LOCK,
        LANE_BLOCKED_BY_A_LATER_ONE,
        DEADLOCK,
        LANE_GAVE_WAY,
        LANES_COLLIDED,
        LANE_REFUSED_FOR_LACK_OF_CONNECTIONS,
        IDLE_LANE_CLOSED,
        BUSY_LANE_ENDED_BY_A_SUCCESSOR,
        KILL_WHILE_LANES_OVERLAP,
        REQUEST_LOST_ON_A_FURTHER_LANE,
        REPLY_LOST_ON_A_FURTHER_LANE,
        COMMIT_OF_UNKNOWN_OUTCOME_ON_A_FURTHER_LANE,
        CRASH_ON_A_FURTHER_LANE,
        FREEZE_ON_A_FURTHER_LANE
    }

    private final Multiset<Event> counts = EnumMultiset.create(Event.class);

    public void count(Event event) {
        counts.add(event);
    }

    public void countIf(boolean happened, Event event) {
        counts.add(event, happened ? 1 : 0);
    }

    void countMishap(Step.Mishap mishap, Invocation call) {
        switch (mishap) {
            case REQUEST_LOST, ARRIVES_LATE ->
                countLoss(call, Event.REQUEST_LOST, Event.REQUEST_LOST_ON_A_FURTHER_LANE);
            case REPLY_LOST -> countLoss(call, Event.REPLY_LOST, Event.REPLY_LOST_ON_A_FURTHER_LANE);
            case CRASH_BEFORE, CRASH_AFTER -> countIn(call, Event.CRASH, Event.CRASH_ON_A_FURTHER_LANE);
            case FREEZE -> countIn(call, Event.FREEZE_INSIDE_A_CALL, Event.FREEZE_ON_A_FURTHER_LANE);
        }
    }

    private void countLoss(Invocation call, Event anywhere, Event onFurtherLane) {
        countIn(call, anywhere, onFurtherLane);
        if (call.isOf(Step.Call.COMMIT)) {
            countIn(call, Event.COMMIT_OF_UNKNOWN_OUTCOME, Event.COMMIT_OF_UNKNOWN_OUTCOME_ON_A_FURTHER_LANE);
        }
    }

    private void countIn(Invocation call, Event anywhere, Event onFurtherLane) {
        count(anywhere);
        countIf(call.onFurtherLane, onFurtherLane);
    }

    /** Prints the counts, and fails if anything never happened that every suite can have. */
    public void reportAndRequireAll(String title) {
        report(title, EnumSet.range(Event.HISTORY, Event.LANES_OVERLAPPED).toArray(Event[]::new));
    }

    public void reportAndRequireAllOfASimulation(String title) {
        report(title, Event.values());
    }

    /** Prints the counts, and fails unless the upstream was both read and missed. */
    public void reportAndRequireUpstreamFaults(String title) {
        report(title, Event.CHECKPOINT_MOVED, Event.STEP_FAILED_IN_UPSTREAM_OUTAGE, Event.CONNECTIONS_CUT);
    }

    private void report(String title, Event... required) {
        System.out.println(Stream.of(Event.values())
                .map(event -> "%9d  %s"
                        .formatted(
                                counts.count(event),
                                Ascii.toLowerCase(event.name()).replace('_', ' ')))
                .collect(joining("\n", title + "\n", "")));
        assertThat(counts.elementSet()).as("what the histories exercised").contains(required);
    }
}
