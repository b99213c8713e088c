package io.drainer.it.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The results, as Markdown. */
final class Results {
    /** The ratios to the replica that Drainer should reach, in the order of {@link Durability}. */
    private static final Map<String, List<Double>> AIMS = Map.of(
            "cold", List.of(1.5, 1.2),
            "large", List.of(1.0, 0.9),
            "mixed", List.of(4.5, 3.5),
            "inserts", List.of(9.0, 7.0),
            "hot", List.of(15.0, 10.0),
            "orders", List.of(4.0, 2.0));

    private final List<Durability> modes;
    private final List<Race> races = new ArrayList<>();
    private final List<String> raceRows = new ArrayList<>();
    private final List<String> measurementRows = new ArrayList<>();

    Results(List<Durability> modes) {
        this.modes = modes;
    }

    /** Takes one workload's race in each of the modes, and gives each of the replica's rivals a row. */
    void add(List<Race> byMode, List<String> contenders) {
        races.addAll(byMode);
        List<String> rivals = contenders.stream()
                .filter(name -> !name.equals(NativeReplica.NAME))
                .toList();
        for (String rival : rivals.isEmpty() ? List.of(DrainerRun.NAME) : rivals) {
            boolean isDrainer = rival.equals(DrainerRun.NAME);
            List<String> cells = new ArrayList<>();
            cells.add("`" + byMode.get(0).workload().name() + "`" + (isDrainer ? "" : ", " + rival));
            for (Race race : byMode) {
                cells.addAll(List.of(replica(race), rate(race, rival), ratio(race, rival), isDrainer ? aim(race) : ""));
            }
            addRow(raceRows, cells);
        }
    }

    void add(String measurement, String result) {
        addRow(measurementRows, List.of(measurement, result));
    }

    private static void addRow(List<String> rows, List<String> cells) {
        String row = "| " + String.join(" | ", cells) + " |";
        rows.add(row);
        System.err.println(row);
    }

    private static String replica(Race race) {
        return race.has(NativeReplica.NAME)
                ? "%s (%d)".formatted(rate(race, NativeReplica.NAME), race.replicaWorkers())
                : "";
    }

    private static String rate(Race race, String contender) {
        return race.has(contender) ? "%,.0f".formatted(race.rate(contender)) : "";
    }

    static String ratio(Race race, String contender) {
        return race.has(contender) && race.has(NativeReplica.NAME)
                ? "%.2fx".formatted(race.ratio(contender, NativeReplica.NAME))
                : "";
    }

    private static String aim(Race race) {
        double aim = AIMS.get(race.workload().name()).get(race.durability() == Durability.DURABLE ? 0 : 1);
        boolean missed = race.has(DrainerRun.NAME)
                && race.has(NativeReplica.NAME)
                && race.ratio(DrainerRun.NAME, NativeReplica.NAME) < aim;
        return "%.1fx".formatted(aim) + (missed ? ", missed" : "");
    }

    List<Race> races() {
        return races;
    }

    String markdown() {
        StringBuilder head = new StringBuilder("| Workload |");
        modes.forEach(mode -> head.append(" Replica, %1$s (workers) | Drainer, %1$s | Ratio | Aim |".formatted(mode)));
        head.append("\n|---|").append("--:|".repeat(4 * modes.size())).append('\n');
        return table(head.toString(), raceRows) + table("| Measurement | Result |\n|---|---|\n", measurementRows);
    }

    private static String table(String head, List<String> rows) {
        return rows.isEmpty() ? "" : "\n" + head + String.join("\n", rows) + "\n";
    }
}
