package io.drainer.it.bench;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who runs, and how often, as the command line has it.
 *
 * @param other a second Drainer, which takes turns with the chosen contenders
 * @param workers what the replica may choose from; empty for its usual choices
 */
record Schedule(
        Arena arena,
        List<String> chosen,
        @Nullable Installation other,
        List<Integer> workers,
        int runs,
        boolean onlyPrepare) {
    private static final String OTHER = "other";

    /** The names of those in the {@link #field}. */
    List<String> contenders() {
        return Stream.concat(chosen.stream(), other == null ? Stream.empty() : Stream.of(OTHER))
                .distinct()
                .toList();
    }

    List<Contender> field(DrainerRun drainer) {
        return contenders().stream()
                .<Contender>map(name -> switch (name) {
                    case NativeReplica.NAME -> new NativeReplica(arena, workers);
                    case SqlFile.NAME -> new SqlFile(new DrainerRun(arena, "", drainer.settings()));
                    case OTHER -> drainer.from(other).named(OTHER);
                    default -> drainer;
                })
                .toList();
    }

    @Nullable
    Race race(Workload workload, Durability durability, List<? extends Contender> field) throws Exception {
        return race(workload, durability, field, runs);
    }

    /** Null if we only prepare. */
    @Nullable
    Race race(Workload workload, Durability durability, List<? extends Contender> field, int runCount)
            throws Exception {
        if (!onlyPrepare) {
            return Race.run(arena, workload, durability, field, runCount);
        }
        arena.prepare(workload);
        for (Contender contender : field) {
            if (contender instanceof SqlFile) {
                arena.choose(workload, durability);
                contender.prepare(workload);
            }
        }
        return null;
    }
}
