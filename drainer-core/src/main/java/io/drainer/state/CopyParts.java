package io.drainer.state;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * The stored form of a {@link CopyState}. Each table has "pending" or the position of its snapshot, with "kept " or
 * "deferred " in front where that applies.
 */
final class CopyParts {
    private static final String FILTER = "filter";
    static final String COPY = "copy";
    static final List<String> NAMES = List.of(FILTER, COPY);

    private static final String PENDING = "pending";
    private static final String KEPT = "kept ";

    private static final String DEFERRED = "deferred ";

    private CopyParts() {}

    static Map<String, Map<String, String>> encode(CopyState state) {
        Map<String, String> fields = new HashMap<>();
        for (TableName name : Sets.union(state.pending(), state.ahead().keySet())) {
            fields.put(
                    StoredNames.print(name),
                    (state.kept().contains(name) ? KEPT : state.deferred().contains(name) ? DEFERRED : "")
                            + Objects.toString(state.ahead().get(name), PENDING));
        }
        Map<String, Map<String, String>> parts = new HashMap<>();
        if (state.filter() != null) {
            parts.put(FILTER, Map.of("digest", state.filter()));
        }
        if (state.isUnderWay()) {
            parts.put(COPY, fields);
        }
        return parts;
    }

    static CopyState decode(Map<String, Map<String, String>> parts) {
        Set<TableName> pending = new HashSet<>();
        Set<TableName> kept = new HashSet<>();
        Set<TableName> deferred = new HashSet<>();
        Map<TableName, Position> ahead = new HashMap<>();
        parts.getOrDefault(COPY, Map.of()).forEach((key, value) -> {
            TableName name = StoredNames.parse(key);
            String stage = value;
            if (value.startsWith(KEPT)) {
                kept.add(name);
                stage = value.substring(KEPT.length());
            } else if (value.startsWith(DEFERRED)) {
                deferred.add(name);
                stage = value.substring(DEFERRED.length());
            }
            if (stage.equals(PENDING)) {
                pending.add(name);
            } else {
                ahead.put(name, Position.parse(stage));
            }
        });
        Map<String, String> filter = parts.get(FILTER);
        return new CopyState(
                filter == null ? null : CheckpointText.field(filter, "digest"), pending, ahead, kept, deferred);
    }
}
