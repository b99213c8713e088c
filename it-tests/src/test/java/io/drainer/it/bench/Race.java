package io.drainer.it.bench;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.drainer.it.bench.Contender.Timing;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The contenders' median times on one workload, by their names. Without a replica, it has no workers. */
record Race(Workload workload, Durability durability, int replicaWorkers, Map<String, Timing> medians) {
    /** They take turns, so that a slow spell of the machine falls on all alike. */
    static Race run(
            Arena arena, Workload workload, Durability durability, List<? extends Contender> contenders, int runs)
            throws Exception {
        arena.choose(workload, durability);
        for (Contender contender : contenders) {
            contender.prepare(workload);
        }
        Map<String, List<Timing>> timings = new LinkedHashMap<>();
        for (int run = 1; run <= runs; run++) {
            for (Contender contender : contenders) {
                arena.reset(workload);
                Timing timing = contender.catchUp();
                contender.requireEqualData(arena);
                timings.computeIfAbsent(contender.name(), name -> new ArrayList<>())
                        .add(timing);
                System.err.printf(
                        "%s, %s, run %d: %-17s %,9.0f changes/s  (%s)%n",
                        workload.name(),
                        durability,
                        run,
                        contender.name(),
                        workload.changes() / timing.seconds(),
                        timing);
            }
        }
        contenders.forEach(Contender::close);
        int workers = contenders.stream()
                .mapToInt(contender -> contender instanceof NativeReplica replica ? replica.workers() : 0)
                .sum();
        return new Race(
                workload, durability, workers, ImmutableMap.copyOf(Maps.transformValues(timings, Timing::median)));
    }

    boolean has(String contender) {
        return medians.containsKey(contender);
    }

    /** How many times as fast as the other one the contender was. */
    double ratio(String contender, String other) {
        return rate(contender) / rate(other);
    }

    /** Changes per second. */
    double rate(String contender) {
        return workload.changes() / medians.get(contender).seconds();
    }
}
