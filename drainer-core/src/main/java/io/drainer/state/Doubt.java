package io.drainer.state;

import static io.drainer.state.Fields.parseName;
import static io.drainer.state.Fields.printName;

import io.drainer.checkpoint.TableName;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * DDL has reached just one side, so a downstream table may have another shape than its source.
 *
 * @param target as it is claimed
 * @param source null for all that are merged there
 */
public record Doubt(TableName target, @Nullable TableName source) {
    /** As the fields of a checkpoint's part: the target after a serial number, with the source or nothing. */
    static Map<String, String> toFields(Set<Doubt> doubts) {
        Map<String, String> fields = new HashMap<>();
        doubts.stream()
                .sorted(Comparator.comparing(Doubt::toString))
                .forEach(doubt -> fields.put(
                        fields.size() + " " + printName(doubt.target),
                        doubt.source == null ? "" : printName(doubt.source)));
        return fields;
    }

    static Set<Doubt> of(Map<String, String> fields) {
        Set<Doubt> doubts = new HashSet<>();
        fields.forEach((key, source) -> doubts.add(new Doubt(
                parseName(key.substring(key.indexOf(' ') + 1)), source.isEmpty() ? null : parseName(source))));
        return Set.copyOf(doubts);
    }
}
