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
    enum Event {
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
        TABLE_AHEAD_OF_THE_STREAM,
        TABLE_LEFT_UNFINISHED,
        TABLE_JOINED_A_RUNNING_COPY,
        WRITE_INSIDE_A_CALL_OF_THE_COPY,
        KILL_DURING_COPY,
        OUTAGE_DURING_COPY,
        TAKEOVER_DURING_COPY,
        SAVE_ARRIVED_LATE
    }

    private final Multiset<Event> counts = EnumMultiset.create(Event.class);

    void count(Event event) {
        counts.add(event);
    }

    /** Prints the counts, and fails if anything never happened that needs no copy. */
    public void reportAndRequireAll(String title) {
        report(title, EnumSet.range(Event.HISTORY, Event.DISK_FILLED).toArray(Event[]::new));
    }

    public void reportAndRequireAllWithCopies(String title) {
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
