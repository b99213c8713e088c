package io.drainer.it.bench;

import java.util.List;

/** Draws the races as groups of bars on one scale. */
final class Chart {
    private static final int WIDTH = 760;
    private static final int LEFT = 150;
    private static final int LONGEST_BAR = 420;
    private static final int BAR = 18;

    private record Series(String contender, String label, String colour) {}

    private static final List<Series> SERIES = List.of(
            new Series(NativeReplica.NAME, "MySQL replica", "#8c959f"),
            new Series(DrainerRun.NAME, "Drainer", "#0969da"),
            new Series(SqlFile.NAME, "Ready SQL file", "#b6d7f8"));

    private Chart() {}

    static String svg(List<Race> races) {
        double fastest = races.stream()
                .flatMapToDouble(race -> seriesOf(race).stream().mapToDouble(series -> race.rate(series.contender())))
                .max()
                .orElseThrow();
        StringBuilder body = new StringBuilder(text(12, 24, "Catching up on a backlog, in row changes per second"));
        List<Series> legend = races.stream()
                .flatMap(race -> seriesOf(race).stream())
                .distinct()
                .toList();
        for (int index = 0; index < legend.size(); index++) {
            body.append(bar(
                    LEFT + 140 * index,
                    38,
                    14,
                    legend.get(index),
                    legend.get(index).label()));
        }
        int y = 74;
        for (Race race : races) {
            body.append(text(12, y + 13, race.workload().name() + ", " + race.durability()));
            for (Series series : seriesOf(race)) {
                double rate = race.rate(series.contender());
                String ratio =
                        series.contender().equals(NativeReplica.NAME) ? "" : Results.ratio(race, series.contender());
                body.append(bar(
                        LEFT,
                        y,
                        (int) Math.ceil(LONGEST_BAR * rate / fastest),
                        series,
                        "%,.0f".formatted(rate) + (ratio.isEmpty() ? "" : " (" + ratio + ")")));
                y += BAR;
            }
            y += BAR;
        }
        return """
                <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">
                <rect width="100%%" height="100%%" fill="white"/>
                %s</svg>
                """.formatted(WIDTH, y, body);
    }

    private static List<Series> seriesOf(Race race) {
        return SERIES.stream().filter(series -> race.has(series.contender())).toList();
    }

    private static String bar(int x, int y, int length, Series series, String label) {
        return "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\"/>"
                        .formatted(x, y, length, BAR - 2, series.colour())
                + text(x + length + 6, y + 13, label);
    }

    private static String text(int x, int y, String text) {
        return "<text x=\"%d\" y=\"%d\">%s</text>\n".formatted(x, y, text);
    }
}
