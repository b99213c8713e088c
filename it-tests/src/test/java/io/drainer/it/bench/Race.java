package io.drainer.it.bench;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.drainer.it.bench.Contender.Timing;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The contenders' median times on one workload, by their names. */
record Race(Workload workload, Map<String, Timing> medians) {
    /** They take turns, so that a slow spell of the machine falls on all alike. */
    static Race run(Arena arena, Workload workload, List<? extends Contender> contenders, int runs) throws Exception {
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
                        "%s, run %d: %-14s %,9.0f changes/s  (%s)%n",
                        workload.name(), run, contender.name(), workload.changes() / timing.seconds(), timing);
            }
        }
        contenders.forEach(Contender::close);
        return new Race(workload, ImmutableMap.copyOf(Maps.transformValues(timings, Timing::median)));
    }

    boolean has(String contender) {
        return medians.containsKey(contender);
    }

    /** Changes per second. */
    double rate(String contender) {
        return workload.changes() / medians.get(contender).seconds();
    }
}
