package io.drainer.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.drainer.change.ColumnType;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * What a row event does not say of its table: as a rule the names of the columns, and the members of an ENUM or a SET.
 * Values go by place and members by number, so where two tables differ in this shape, rows are stored without an error
 * and mean something else.
 */
public final class Shapes {
    private Shapes() {}

    /**
     * Why values of the upstream's table would be misplaced in the downstream's, as a clause that names the latter.
     * Types and further columns at the end are no obstacle here, since a row event shows those.
     *
     * @param byName whether the rows come with the names of their columns
     */
    public static Optional<String> obstacle(TableDefinition upstream, TableDefinition downstream, boolean byName) {
        return difference(upstream.columns(), downstream.columns(), byName)
                .map(what -> "the downstream table %s does not fit the upstream's %s: %s"
                        .formatted(downstream.name(), upstream.name(), what));
    }

    private static Optional<String> difference(
            List<ColumnDefinition> upstream, List<ColumnDefinition> downstream, boolean byName) {
        for (int place = 0; place < upstream.size(); place++) {
            ColumnDefinition source = upstream.get(place);
            int namesake = place < downstream.size() && isNamedAlike(source, downstream.get(place))
                    ? place
                    : Iterables.indexOf(downstream, column -> isNamedAlike(source, column));
            if (!byName && namesake >= 0 && namesake != place) {
                return Optional.of(
                        "%s is its column %d and the upstream's column %d, and columns are matched by position"
                                .formatted(source.name(), namesake + 1, place + 1));
            }
            if (!byName && namesake < 0 && place < downstream.size()) {
                return Optional.of("its column %d is %s and the upstream's is %s, and columns are matched by position"
                        .formatted(place + 1, downstream.get(place).name(), source.name()));
            }
            if (namesake >= 0 && !keepsMembers(source, downstream.get(namesake))) {
                return Optional.of("its column %s is %s, and the upstream's is %s"
                        .formatted(source.name(), downstream.get(namesake).declaration(), source.declaration()));
            }
        }
        return Optional.empty();
    }

    private static boolean isNamedAlike(ColumnDefinition one, ColumnDefinition other) {
        return one.name().equalsIgnoreCase(other.name());
    }

    private static boolean keepsMembers(ColumnDefinition source, ColumnDefinition target) {
        return !hasMembers(source) || beginsWith(target.declaration(), source.declaration());
    }

    /** Whether an ENUM or a SET, as the catalog declares it, has the other's members under the same numbers. */
    public static boolean beginsWith(String declaration, String other) {
        return declaration.equals(other) || declaration.startsWith(other.substring(0, other.length() - 1) + ",");
    }

    private static boolean hasMembers(ColumnDefinition column) {
        return column.type() == ColumnType.ENUM || column.type() == ColumnType.SET;
    }

    /** Equal for tables of one shape. */
    public static long digest(TableDefinition table) {
        Hasher hasher = Hashing.murmur3_128().newHasher();
        for (ColumnDefinition column : table.columns()) {
            hasher.putString(column.name().toLowerCase(Locale.ROOT), UTF_8)
                    .putByte((byte) 0)
                    .putString(hasMembers(column) ? column.declaration() : "", UTF_8)
                    .putByte((byte) 0);
        }
        return hasher.hash().asLong();
    }
}
