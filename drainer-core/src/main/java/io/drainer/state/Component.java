package io.drainer.state;

import static io.drainer.state.Fields.field;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * One component of a {@link ResumeState}, with its stored form. That is one or two parts of a checkpoint, each a flat
 * map of strings. A part that has nothing to say is left out.
 *
 * @param names those of the parts, as they are stored and as the manual lists them
 * @param decode is given all parts, and throws an {@link IllegalArgumentException} if its own are damaged
 */
record Component<T>(
        List<String> names,
        Function<T, Map<String, Map<String, String>>> encode,
        Function<Map<String, Map<String, String>>, T> decode) {
    /** A collection in one part, which is left out while it has no fields. */
    static <T> Component<T> collection(
            String name, Function<T, Map<String, String>> toFields, Function<Map<String, String>, T> fromFields) {
        return new Component<>(
                List.of(name),
                value -> {
                    Map<String, String> fields = toFields.apply(value);
                    return fields.isEmpty() ? Map.of() : Map.of(name, fields);
                },
                parts -> fromFields.apply(parts.getOrDefault(name, Map.of())));
    }

    static <T> Component<Optional<T>> optional(
            String name, Function<T, Map<String, String>> toFields, Function<Map<String, String>, T> fromFields) {
        return new Component<>(
                List.of(name),
                value -> value.isEmpty() ? Map.of() : Map.of(name, toFields.apply(value.get())),
                parts -> Optional.ofNullable(parts.get(name)).map(fromFields));
    }

    static Component<Optional<String>> text(String name, String key) {
        return optional(name, text -> Map.of(key, text), fields -> field(fields, key));
    }
}
