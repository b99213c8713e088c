package io.drainer.it.bench;

import java.util.ArrayList;
import java.util.List;

/** The results, as Markdown. */
final class Results {
    private final List<Race> races = new ArrayList<>();
    private final List<String> raceRows = new ArrayList<>();
    private final List<String> measurementRows = new ArrayList<>();

    void add(Race race, int workers) {
        races.add(race);
        add(
                raceRows,
                race.workload().title(),
                "%,d".formatted(race.workload().changes()),
                rate(race, NativeReplica.NAME) + (race.has(NativeReplica.NAME) ? " (" + workers + ")" : ""),
                rate(race, DrainerRun.NAME),
                ratio(race, DrainerRun.NAME),
                rate(race, SqlFile.NAME),
                ratio(race, SqlFile.NAME));
    }

    void add(String measurement, String result) {
        add(measurementRows, measurement, result);
    }

    private static void add(List<String> rows, String... cells) {
        String row = "| " + String.join(" | ", cells) + " |";
        rows.add(row);
        System.err.println(row);
    }

    private static String rate(Race race, String contender) {
        return race.has(contender) ? "%,.0f".formatted(race.rate(contender)) : "";
    }

    static String ratio(Race race, String contender) {
        return race.has(contender) && race.has(NativeReplica.NAME)
                ? "%.2fx".formatted(race.rate(contender) / race.rate(NativeReplica.NAME))
                : "";
    }

    List<Race> races() {
        return races;
    }

    String markdown() {
        return table("""
                | Workload | Changes | NativeReplica, changes/s (workers) | Drainer, changes/s | Drainer / replica | SQL file, changes/s | SQL file / replica |
                |---|--:|--:|--:|--:|--:|--:|
                """, raceRows) + table("| Measurement | Result |\n|---|---|\n", measurementRows);
    }

    private static String table(String head, List<String> rows) {
        return rows.isEmpty() ? "" : "\n" + head + String.join("\n", rows) + "\n";
    }
}
