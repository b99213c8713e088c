package io.drainer.it.bench;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.it.bench.Contender.Timing;
import io.drainer.it.bench.DistantLink.Quality;
import io.drainer.it.bench.LiveMeasurements.Delay;
import io.drainer.it.fixture.ServerKind;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is measured besides the comparison with the replica, on backlogs or downstreams of its own. All are durable. */
record Measurements(Schedule schedule, Workloads workloads, DrainerRun drainer, Results results) {
    private static final long NARROW_BYTES_PER_SECOND = 400_000;

    void measure(String name) throws Exception {
        LiveMeasurements live = new LiveMeasurements(schedule.arena(), drainer, workloads);
        switch (name) {
            case "cold-large" -> coldLarge(workloads.coldLarge());
            case "narrow-link" -> narrowLink(workloads.fewInserts());
            case "copy" -> copy(workloads.existingRows());
            case "downstreams" -> downstreams(workloads.mixed());
            case "huge" -> once(workloads.huge(), List.of(drainer));
            case "tables" -> once(workloads.manyTables(), List.of(drainer));
            case "backlog" -> backlog(workloads.mixed());
            case "delay" -> {
                if (!schedule.onlyPrepare()) {
                    delays(live);
                }
            }
            case "idle" -> {
                if (!schedule.onlyPrepare()) {
                    results.add("An idle node", "%.2f%% of a core".formatted(100 * live.idleCpu()));
                }
            }
            // The others are variants, which take turns with a workload's ordinary runs.
            default -> {}
        }
    }

    private void coldLarge(Workload workload) throws Exception {
        Race race = schedule.race(workload, Durability.DURABLE, schedule.field(drainer));
        for (String name : race == null ? List.<String>of() : schedule.contenders()) {
            String ratio = name.equals(NativeReplica.NAME) ? "" : Results.ratio(race, name);
            results.add(
                    workload.title() + ", " + name,
                    "%,.0f changes/s".formatted(race.rate(name))
                            + (ratio.isEmpty() ? "" : ", " + ratio + " the replica"));
        }
    }

    private void narrowLink(Workload workload) throws Exception {
        DrainerRun narrow = drainer.over(Quality.narrow(NARROW_BYTES_PER_SECOND));
        DrainerRun many = narrow.withWorkers(16);
        DrainerRun one = narrow.withWorkers(1);
        Race race = schedule.race(workload, Durability.DURABLE, List.of(many, one));
        if (race != null) {
            results.add(
                    "%s, with each connection held to %d KB/s"
                            .formatted(workload.title(), NARROW_BYTES_PER_SECOND / 1000),
                    "%,.0f changes/s with `%s`, %.2f times the rate with `%s`"
                            .formatted(
                                    race.rate(many.name()),
                                    many.name(),
                                    race.ratio(many.name(), one.name()),
                                    one.name()));
        }
    }

    private void backlog(Workload workload) throws Exception {
        List<DrainerRun> field = List.of(drainer, drainer.withWorkers(64));
        Race single = once(workload, field);
        Race tenfold = once(workload.timesTen(), field);
        if (single == null || tenfold == null) {
            return;
        }
        single.medians().forEach((name, small) -> {
            Timing large = tenfold.medians().get(name);
            results.add(
                    "Ten times the backlog, " + name,
                    "%.1f times as long, %.2f times the memory"
                            .formatted(
                                    large.seconds() / small.seconds(), (double) large.peakBytes() / small.peakBytes()));
        });
    }

    @CanIgnoreReturnValue
    private @Nullable Race once(Workload workload, List<DrainerRun> field) throws Exception {
        Race race = schedule.race(workload, Durability.DURABLE, field, 1);
        if (race != null) {
            race.medians()
                    .forEach((name, timing) -> results.add(
                            "%s, %,d changes, %s".formatted(workload.title(), workload.changes(), name),
                            timing.toString()));
        }
        return race;
    }

    private void downstreams(Workload workload) throws Exception {
        List<Contender> field = Stream.of(ServerKind.values())
                .<Contender>map(kind -> new IntoKind(kind, drainer))
                .toList();
        Race race = schedule.race(workload, Durability.DURABLE, field);
        for (ServerKind kind : race == null ? new ServerKind[0] : ServerKind.values()) {
            double rate = race.rate(IntoKind.nameOf(kind));
            results.add(
                    workload.title() + ", " + IntoKind.nameOf(kind),
                    "%,.0f changes/s, %.0f%% of the rate into MySQL 8"
                            .formatted(rate, 100 * rate / race.rate(IntoKind.nameOf(ServerKind.MYSQL))));
        }
    }

    private void copy(Workload workload) throws Exception {
        Optional<DumpAndLoad> peer = DumpAndLoad.find(schedule.arena());
        Race race = schedule.race(
                workload,
                Durability.DURABLE,
                Stream.<Contender>concat(peer.stream(), Stream.of(new FirstCopy(drainer)))
                        .toList());
        if (race != null) {
            results.add(
                    "First copy of %,d rows".formatted(workload.changes()),
                    "%,.0f rows/s; ".formatted(race.rate(FirstCopy.NAME))
                            + (peer.isEmpty()
                                    ? "put `mysqldump` and `mysql` on the PATH to compare"
                                    : "%.2fx the rate of `mysqldump \\| mysql`"
                                            .formatted(race.rate(FirstCopy.NAME) / race.rate(DumpAndLoad.NAME))));
        }
    }

    private void delays(LiveMeasurements live) throws IOException, InterruptedException, SQLException {
        String title = "Commit to visible at 500 transactions/s, ";
        ListMultimap<Integer, Delay> replica = ArrayListMultimap.create();
        List<Integer> workers = schedule.workers().isEmpty() ? List.of(16, 1) : schedule.workers();
        List<Delay> own = new ArrayList<>();
        for (int run = 0; run < schedule.runs(); run++) {
            for (int count : schedule.contenders().contains(NativeReplica.NAME) ? workers : List.<Integer>of()) {
                replica.put(count, live.replicaDelay(count));
            }
            own.add(live.drainerDelay());
        }
        Multimaps.asMap(replica).values().stream()
                .min(Comparator.comparing(Delay::middle, Delay.BY_P99))
                .ifPresent(best -> results.add(title + "replica", Delay.summarize(best)));
        results.add(title + "Drainer", Delay.summarize(own));
    }
}
