package io.drainer.engine.verify.rows;

import static java.util.stream.Collectors.joining;

import io.drainer.model.ColumnType;
import io.drainer.model.table.ColumnDefinition;
import java.util.List;
import java.util.stream.IntStream;

/** The members of ENUM and SET columns. Values are compared by the upstream's numbers, which is how the binlog holds them. */
final class Members {
    private Members() {}

    static boolean areRenumbered(ColumnDefinition upstream, ColumnDefinition downstream) {
        if (upstream.type() != downstream.type()
                || (upstream.type() != ColumnType.ENUM && upstream.type() != ColumnType.SET)) {
            return false;
        }
        List<String> original = upstream.members();
        List<String> own = downstream.members();
        return own.size() < original.size() || !own.subList(0, original.size()).equals(original);
    }

    /** SQL that turns a downstream number into the upstream's for the same members. One that the upstream lacks gives -1. */
    static String inUpstreamNumbers(String number, ColumnDefinition upstream, ColumnDefinition downstream) {
        List<String> original = upstream.members();
        int[] places = downstream.members().stream().mapToInt(original::indexOf).toArray();
        if (upstream.type() == ColumnType.ENUM) {
            return IntStream.of(places)
                    .mapToObj(place -> Integer.toString(place < 0 ? -1 : place + 1))
                    .collect(joining(", ", "ELT(" + number + " + 1, 0, ", ")"));
        }
        long foreign = 0;
        StringBuilder bits = new StringBuilder("0");
        for (int bit = 0; bit < places.length; bit++) {
            if (places[bit] < 0) {
                foreign |= 1L << bit;
            } else {
                bits.append(" | ((%s >> %s & 1) << %s)".formatted(number, bit, places[bit]));
            }
        }
        return "IF(%1$s & %2$s, '-1', IF(%1$s IS NULL, NULL, CONCAT(%3$s)))"
                .formatted(number, Long.toUnsignedString(foreign), bits);
    }
}
