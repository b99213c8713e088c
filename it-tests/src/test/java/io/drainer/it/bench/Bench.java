package io.drainer.it.bench;

import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.it.bench.Contender.Timing;
import io.drainer.it.bench.LiveMeasurements.Delay;
import io.drainer.it.fixture.ServerKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Results go to stdout at the end, and each run to stderr as it ends. */
@Command(
        name = "bin/bench",
        description = "Times Drainer against MySQL's own replica.",
        sortOptions = false,
        showDefaultValues = true,
        usageHelpWidth = 100)
public final class Bench implements Callable<Integer> {
    private static final List<String> MEASUREMENTS = List.of(
            "round-trip", "class-archive", "tidb", "downstreams", "copy", "delay", "idle", "huge", "backlog", "tables");
    private static final List<String> CONTENDERS = List.of(NativeReplica.NAME, DrainerRun.NAME, SqlFile.NAME);
    private static final List<String> OVER_DISTANT_LINK = List.of("mixed", "orders");
    private static final String DISTANT = "drainer, 10 ms";
    private static final List<String> SHORT_RUNS = List.of("hot", "large");
    private static final String NO_ARCHIVE = "no archive";
    private static final String SMALL_HEAP = "-Xmx256m";

    @Parameters(
            paramLabel = "WHAT",
            showDefaultValue = CommandLine.Help.Visibility.NEVER,
            description = {
                "Workloads: mixed, inserts, hot, large, orders.",
                "Measurements: round-trip, class-archive, tidb, downstreams, copy, delay, idle, huge, backlog, tables.",
                "Default: all of them."
            })
    private List<String> chosen = new ArrayList<>();

    @Option(names = "--runs", description = "Runs of each contender.")
    private int runs = 3;

    @Option(names = "--scale", description = "Multiplies the sizes of tables and backlogs.")
    private double scale = 1;

    @Option(names = "--contenders", split = ",", paramLabel = "NAME", description = "Who runs the workloads.")
    private List<String> contenders = CONTENDERS;

    @Option(names = "--workers", split = ",", paramLabel = "N", description = "The replica takes the fastest of these.")
    private List<Integer> workers = List.of(16, 1);

    @Option(names = "--java-opts", paramLabel = "OPTIONS", description = "JAVA_OPTS for Drainer, such as a profiler's.")
    private String javaOptions = "";

    @Option(names = "--prepare", description = "Only generate the backlogs and record the SQL files.")
    private boolean onlyPrepare;

    @Option(names = "--dir", description = "Keeps the backlogs for later runs.")
    private Path folder = Path.of("target/bench");

    @Option(names = "--chart", description = "Where the chart goes.")
    private Path chart = Path.of("target/bench/chart.svg");

    @Option(names = "--mysql", paramLabel = "WAY", description = "Where MySQL comes from: home, path or package.")
    private @Nullable String provider;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private final Results results = new Results();
    private Workloads workloads;
    private Arena arena;

    public static void main(String[] arguments) {
        Locale.setDefault(Locale.ROOT);
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(() -> ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly)));
        System.exit(new CommandLine(new Bench()).execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        List<String> everything = Stream.concat(Workloads.COMPARED.stream(), MEASUREMENTS.stream())
                .toList();
        require(everything.containsAll(chosen), "WHAT is one of " + everything);
        require(CONTENDERS.containsAll(contenders), "A contender is one of " + CONTENDERS);
        require(
                runs > 0 && scale > 0 && Collections.min(workers) > 0,
                "--runs, --scale and --workers must be positive");
        if (provider != null) {
            System.setProperty("drainer.mysql.provider", provider);
        }
        chosen = chosen.isEmpty() ? everything : chosen;
        workloads = new Workloads(scale);
        try (Arena servers = new Arena(folder.toAbsolutePath())) {
            arena = servers;
            System.out.printf(
                    "MySQL %s, Java %s, %d cores, scale %s, runs of each contender: %d%n",
                    arena.upstream().value("SELECT @@version"),
                    Runtime.version(),
                    Runtime.getRuntime().availableProcessors(),
                    scale,
                    runs);
            for (String name : Workloads.COMPARED) {
                compare(workloads.named(name));
            }
            for (String name : MEASUREMENTS) {
                if (chosen.contains(name)) {
                    measure(name);
                }
            }
        } finally {
            System.out.print(results.markdown());
        }
        return 0;
    }

    private void require(boolean condition, String complaint) {
        if (!condition) {
            throw new CommandLine.ParameterException(new CommandLine(this), complaint);
        }
    }

    private void compare(Workload workload) throws Exception {
        boolean compared = chosen.contains(workload.name());
        boolean distant = chosen.contains("round-trip") && OVER_DISTANT_LINK.contains(workload.name());
        boolean noArchive = chosen.contains("class-archive") && SHORT_RUNS.contains(workload.name());
        boolean tidb = chosen.contains("tidb") && workload.name().equals("mixed");
        NativeReplica replica = new NativeReplica(arena, workers);
        DrainerRun drainer = new DrainerRun(arena, javaOptions);
        List<Contender> field = Stream.of(replica, drainer, new SqlFile(new DrainerRun(arena, "")))
                .filter(each -> (compared && contenders.contains(each.name()))
                        || ((distant || noArchive || tidb) && each.equals(drainer)))
                .collect(toCollection(ArrayList::new));
        if (distant) {
            field.add(drainer.over(DISTANT, Duration.ofMillis(10)));
        }
        if (noArchive) {
            field.add(drainer.withoutClassArchive(NO_ARCHIVE));
        }
        if (tidb) {
            field.add(new TidbRun(drainer, workloads.mixedTableRows()));
        }
        Race race = field.isEmpty() ? null : race(workload, field, runs);
        if (race != null && compared) {
            results.add(race, replica.workers());
            Files.createDirectories(chart.toAbsolutePath().getParent());
            Files.writeString(chart, Chart.svg(results.races()));
        }
        if (race != null && distant) {
            results.add(
                    workload.title() + ", with 10 ms of round trip to the downstream",
                    share(race, DISTANT, "the rate without"));
        }
        if (race != null && noArchive) {
            results.add(
                    workload.title() + ", without the archive of classes", share(race, NO_ARCHIVE, "the rate with it"));
        }
        if (race != null && tidb) {
            results.add(
                    workload.title() + ", from a simulated TiDB cluster",
                    share(race, TidbRun.NAME, "the rate from MySQL"));
        }
    }

    private static String share(Race race, String contender, String whole) {
        return "%,.0f changes/s, %.0f%% of %s"
                .formatted(race.rate(contender), 100 * race.rate(contender) / race.rate(DrainerRun.NAME), whole);
    }

    /** Null if we only prepare. */
    private @Nullable Race race(Workload workload, List<Contender> field, int runCount) throws Exception {
        if (!onlyPrepare) {
            return Race.run(arena, workload, field, runCount);
        }
        arena.prepare(workload);
        for (Contender contender : field) {
            if (contender instanceof SqlFile) {
                contender.prepare(workload);
            }
        }
        return null;
    }

    private void measure(String name) throws Exception {
        LiveMeasurements live = new LiveMeasurements(arena, new DrainerRun(arena, javaOptions), workloads);
        switch (name) {
            case "copy" -> copy(workloads.existingRows());
            case "downstreams" -> downstreams(workloads.mixed());
            case "huge" -> inSmallHeap(workloads.huge());
            case "tables" -> inSmallHeap(workloads.manyTables());
            case "backlog" -> {
                Timing once = inSmallHeap(workloads.mixed());
                Timing tenfold = inSmallHeap(workloads.mixed().timesTen());
                if (once != null && tenfold != null) {
                    results.add(
                            "Ten times the backlog",
                            "%.1f times as long, %.2f times the memory"
                                    .formatted(
                                            tenfold.seconds() / once.seconds(),
                                            (double) tenfold.peakBytes() / once.peakBytes()));
                }
            }
            case "delay" -> {
                if (!onlyPrepare) {
                    delays(live);
                }
            }
            case "idle" -> {
                if (!onlyPrepare) {
                    results.add("An idle node", "%.2f%% of a core".formatted(100 * live.idleCpu()));
                }
            }
            default -> {}
        }
    }

    @CanIgnoreReturnValue
    private @Nullable Timing inSmallHeap(Workload workload) throws Exception {
        Race race = race(workload, List.of(new DrainerRun(arena, SMALL_HEAP + " " + javaOptions)), 1);
        if (race == null) {
            return null;
        }
        Timing timing = race.medians().get(DrainerRun.NAME);
        results.add(
                "%s, %,d changes, in `%s`".formatted(workload.title(), workload.changes(), SMALL_HEAP),
                timing.toString());
        return timing;
    }

    private void downstreams(Workload workload) throws Exception {
        DrainerRun drainer = new DrainerRun(arena, javaOptions);
        List<Contender> field = Stream.of(ServerKind.values())
                .<Contender>map(kind -> new IntoKind(kind, drainer))
                .toList();
        Race race = race(workload, field, runs);
        for (ServerKind kind : race == null ? new ServerKind[0] : ServerKind.values()) {
            double rate = race.rate(IntoKind.nameOf(kind));
            results.add(
                    workload.title() + ", " + IntoKind.nameOf(kind),
                    "%,.0f changes/s, %.0f%% of the rate into MySQL 8"
                            .formatted(rate, 100 * rate / race.rate(IntoKind.nameOf(ServerKind.MYSQL))));
        }
    }

    private void copy(Workload workload) throws Exception {
        Optional<DumpAndLoad> peer = DumpAndLoad.find(arena);
        Race race = race(
                workload,
                Stream.<Contender>concat(peer.stream(), Stream.of(new FirstCopy(new DrainerRun(arena, javaOptions))))
                        .toList(),
                runs);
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

    private void delays(LiveMeasurements live) throws IOException, SQLException {
        String title = "Commit to visible at 500 transactions/s, ";
        ListMultimap<Integer, Delay> replica = ArrayListMultimap.create();
        List<Delay> drainer = new ArrayList<>();
        for (int run = 0; run < runs; run++) {
            for (int count : contenders.contains(NativeReplica.NAME) ? workers : List.<Integer>of()) {
                replica.put(count, live.replicaDelay(count));
            }
            drainer.add(live.drainerDelay());
        }
        Multimaps.asMap(replica).values().stream()
                .map(Delay::middle)
                .min(Comparator.comparingDouble(Delay::p99))
                .ifPresent(best -> results.add(title + "replica", best.toString()));
        results.add(title + "Drainer", Delay.middle(drainer).toString());
    }
}
