package io.drainer.app;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Progress;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** Nodes as a table for a person. What is too long for a column, the positions and the error, follows on lines below. */
final class StatusTable {
    static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss 'UTC'").withZone(ZoneOffset.UTC);

    private static final ImmutableList<String> HEADINGS =
            ImmutableList.of("NODE", "STATE", "EPOCH", "OWNER", "APPLIED UP TO", "LAG", "TABLES");
    private static final int TABLES_SHOWN = 3;

    private StatusTable() {}

    static String of(List<NodeStatus> nodes) {
        List<List<String>> rows = nodes.stream().map(StatusTable::cells).toList();
        int[] widths = IntStream.range(0, HEADINGS.size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .reduce(HEADINGS.get(column).length(), Math::max))
                .toArray();
        StringJoiner lines = new StringJoiner("\n").add(align(HEADINGS, widths));
        for (int index = 0; index < nodes.size(); index++) {
            NodeStatus node = nodes.get(index);
            lines.add(align(rows.get(index), widths));
            node.progress().ifPresent(progress -> lines.add("  position: " + progress.position()));
            node.receivedBeyondCheckpoint().ifPresent(received -> lines.add("  received: " + received));
            lanes(node).ifPresent(lines::add);
            if (node.isCopyUnfinished()) {
                lines.add("  not yet consistent: a copy is under way"
                        + (node.isRunning() ? "" : ", and goes on at the next run"));
            }
            if (node.error() != null) {
                lines.add("  error: " + node.error().replace("\n", "\n    "));
            }
        }
        return lines.toString();
    }

    private static Optional<String> lanes(NodeStatus node) {
        long fallbacks = node.fallbacks().orElse(0L);
        return node.lanes()
                .map(lanes -> "  lanes: " + lanes + ", fallbacks: " + fallbacks)
                .or(() -> fallbacks > 0 ? Optional.of("  fallbacks in its last run: " + fallbacks) : Optional.empty());
    }

    private static List<String> cells(NodeStatus node) {
        int more = node.tables().size() - TABLES_SHOWN;
        return List.of(
                node.node().value(),
                node.state(),
                Long.toString(node.record().epoch()),
                node.record().owner(),
                node.progress().flatMap(Progress::time).map(TIME::format).orElse("-"),
                node.lagSeconds()
                        .map(seconds -> String.format(Locale.ROOT, "%.1f s", seconds))
                        .orElse("-"),
                node.tables().isEmpty()
                        ? "-"
                        : node.tables().stream()
                                .limit(TABLES_SHOWN)
                                .map(TableName::toString)
                                .collect(joining(", ", "", more > 0 ? " and " + more + " more" : "")));
    }

    private static String align(List<String> cells, int[] widths) {
        return IntStream.range(0, widths.length)
                .mapToObj(column -> Strings.padEnd(cells.get(column), widths[column], ' '))
                .collect(joining("  "))
                .stripTrailing();
    }
}
