package io.drainer.state;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.drainer.checkpoint.TableName;
import java.util.Comparator;
import java.util.HashMap;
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
                        fields.size() + " " + StoredNames.print(doubt.target),
                        doubt.source == null ? "" : StoredNames.print(doubt.source)));
        return fields;
    }

    static Set<Doubt> of(Map<String, String> fields) {
        return fields.entrySet().stream()
                .map(field -> new Doubt(
                        StoredNames.parse(
                                field.getKey().substring(field.getKey().indexOf(' ') + 1)),
                        field.getValue().isEmpty() ? null : StoredNames.parse(field.getValue())))
                .collect(toImmutableSet());
    }
}
