package io.drainer.it.bench;

import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import io.drainer.it.bench.DistantLink.Quality;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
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
            "cold-large",
            "narrow-link",
            "round-trip",
            "class-archive",
            "tidb",
            "downstreams",
            "copy",
            "delay",
            "idle",
            "huge",
            "backlog",
            "tables");
    private static final List<String> CONTENDERS = List.of(NativeReplica.NAME, DrainerRun.NAME, SqlFile.NAME);
    private static final List<String> OVER_DISTANT_LINK = List.of("mixed", "orders");
    private static final List<String> SHORT_RUNS = List.of("hot", "large");

    @Parameters(
            paramLabel = "WHAT",
            showDefaultValue = CommandLine.Help.Visibility.NEVER,
            description = {
                "Workloads: cold, large, mixed, inserts, hot, orders.",
                "Measurements: cold-large, narrow-link, round-trip, class-archive, tidb, downstreams, copy,"
                        + " delay, idle, huge, backlog, tables.",
                "Default: all of them."
            })
    private List<String> chosen = new ArrayList<>();

    @Option(names = "--runs", description = "Runs of each contender.")
    private int runs = 3;

    @Option(names = "--scale", description = "Multiplies the sizes of tables and backlogs.")
    private double scale = 1;

    @Option(
            names = "--modes",
            split = ",",
            paramLabel = "MODE",
            description = "Whether the workloads' downstream syncs its commits.")
    private Set<Durability> modes = EnumSet.allOf(Durability.class);

    @Option(
            names = "--contenders",
            split = ",",
            paramLabel = "NAME",
            description = "Who runs the workloads: replica, drainer or sql-file.")
    private List<String> contenders = List.of(NativeReplica.NAME, DrainerRun.NAME);

    @Option(
            names = "--other",
            paramLabel = "CHECKOUT",
            description = "Another checkout, with its jar built, that takes turns with them.")
    private @Nullable Path other;

    @Option(
            names = "--workers",
            split = ",",
            paramLabel = "N",
            showDefaultValue = CommandLine.Help.Visibility.NEVER,
            description = "The replica takes the fastest of these. Default: 0, 4 and 16; for cold, 16, 32 and 64.")
    private List<Integer> workers = List.of();

    @Option(
            names = "--set",
            paramLabel = "KEY=VALUE",
            showDefaultValue = CommandLine.Help.Visibility.NEVER,
            description = "A setting of Drainer's [syncer] table, such as worker-count=4.")
    private Map<String, String> settings = Map.of();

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

    private Results results;
    private Workloads workloads;
    private Schedule schedule;
    private DrainerRun drainer;

    public static void main(String[] arguments) {
        Locale.setDefault(Locale.ROOT);
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(() -> ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly)));
        System.exit(new CommandLine(new Bench())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        List<String> everything = Stream.concat(Workloads.COMPARED.stream(), MEASUREMENTS.stream())
                .toList();
        require(everything.containsAll(chosen), "WHAT is one of " + everything);
        require(CONTENDERS.containsAll(contenders), "A contender is one of " + CONTENDERS);
        require(
                runs > 0 && scale > 0 && workers.stream().allMatch(count -> count >= 0),
                "--runs and --scale must be positive, and --workers not negative");
        Installation rival =
                other == null ? null : new Installation(other.toAbsolutePath().normalize());
        require(
                rival == null || Files.exists(rival.jar()),
                "--other needs a checkout that has drainer-app/target/drainer.jar");
        if (provider != null) {
            System.setProperty("drainer.mysql.provider", provider);
        }
        chosen = chosen.isEmpty() ? everything : chosen;
        workloads = new Workloads(scale);
        results = new Results(modes.stream().sorted().toList());
        try (Arena arena = new Arena(folder.toAbsolutePath())) {
            schedule = new Schedule(arena, contenders, rival, workers, runs, onlyPrepare);
            drainer = new DrainerRun(arena, javaOptions, Maps.transformValues(settings, Bench::typed));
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
            Measurements measurements = new Measurements(schedule, workloads, drainer, results);
            for (String name : MEASUREMENTS) {
                if (chosen.contains(name)) {
                    measurements.measure(name);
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

    private static Object typed(String value) {
        if (value.equals("true") || value.equals("false")) {
            return Boolean.valueOf(value);
        }
        Long number = Longs.tryParse(value);
        return number == null ? value : number;
    }

    private void compare(Workload workload) throws Exception {
        boolean compared = chosen.contains(workload.name());
        List<Race> races = new ArrayList<>();
        for (Durability mode : Durability.values()) {
            boolean inTable = compared && modes.contains(mode);
            List<Variant> variants = mode == Durability.DURABLE ? variants(workload) : List.of();
            List<Contender> field = new ArrayList<>(inTable ? schedule.field(drainer) : List.of());
            if (!variants.isEmpty() && !field.contains(drainer)) {
                field.add(drainer);
            }
            variants.forEach(variant -> field.add(variant.contender()));
            Race race = field.isEmpty() ? null : schedule.race(workload, mode, field);
            if (race != null) {
                variants.forEach(variant -> variant.report(race, results));
                if (inTable) {
                    races.add(race);
                }
            }
        }
        if (!races.isEmpty()) {
            results.add(races, schedule.contenders());
            Files.createDirectories(chart.toAbsolutePath().getParent());
            Files.writeString(chart, Chart.svg(results.races()));
        }
    }

    /** Drainer under other conditions, which takes turns with its ordinary runs. */
    private record Variant(Contender contender, String condition, String ordinary) {
        void report(Race race, Results results) {
            String name = contender.name();
            results.add(
                    race.workload().title() + ", " + condition,
                    "%,.0f changes/s, %.0f%% of the rate %s"
                            .formatted(race.rate(name), 100 * race.ratio(name, DrainerRun.NAME), ordinary));
        }
    }

    private List<Variant> variants(Workload workload) {
        List<Variant> variants = new ArrayList<>();
        if (chosen.contains("round-trip") && OVER_DISTANT_LINK.contains(workload.name())) {
            variants.add(new Variant(
                    drainer.over(Quality.far(Duration.ofMillis(10))).named("drainer, 10 ms"),
                    "with 10 ms of round trip to the downstream",
                    "without"));
        }
        if (chosen.contains("class-archive") && SHORT_RUNS.contains(workload.name())) {
            variants.add(new Variant(
                    drainer.withoutClassArchive().named("no archive"), "without the archive of classes", "with it"));
        }
        if (chosen.contains("tidb") && workload.name().equals("mixed")) {
            variants.add(new Variant(
                    new TidbRun(drainer, workloads.mixedTableRows()), "from a simulated TiDB cluster", "from MySQL"));
        }
        return variants;
    }
}
