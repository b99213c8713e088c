package io.drainer.model.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.drainer.model.Column;
import io.drainer.model.ColumnType;
import io.drainer.model.TableLayout;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * What a row event does not say of its table: as a rule the names of the columns, and the members of an ENUM or a SET.
 * Values go by place and members by number, so where two tables differ in shape, rows are stored without an error and
 * mean something else. MySQL 5.7, and MariaDB by default, log {@linkplain Column#bare bare} rows, which
 * also leave out each column's {@link Encoding}. A shape for such rows includes that.
 */
public record Shape(List<Slot> slots) {
    /** No table has this shape, so it differs from every shape that is seen. */
    public static final Shape NONE = new Shape(List.of());

    /**
     * One column.
     *
     * @param members as the catalog declares them, such as {@code enum('a','b')}; empty for any other type
     */
    public record Slot(String name, String members, Encoding encoding) {
        public Slot(String name, String members) {
            this(name, members, Encoding.NONE);
        }

        /** Names of columns mean the same in any letter case. */
        String key() {
            return name.toLowerCase(Locale.ROOT);
        }

        /** Whether each of the other's members is one of these, under the same number. */
        boolean keepsMembersOf(Slot other) {
            return other.members.isEmpty() || ColumnDefinition.keepsMembers(members, other.members);
        }
    }

    public Shape {
        slots = List.copyOf(slots);
    }

    /** For rows that tell their signs and character sets. */
    public static Shape of(TableDefinition table) {
        return of(table, false);
    }

    public static Shape of(TableDefinition table, boolean bare) {
        Stream<Slot> visible = table.columns().stream()
                .map(column -> new Slot(
                        column.name(),
                        column.type() == ColumnType.ENUM || column.type() == ColumnType.SET ? column.declaration() : "",
                        bare ? Encoding.of(column) : Encoding.NONE));
        // Or else a real column at the end of one table could be taken for a hash of the other.
        Stream<Slot> hidden = hashColumns(table).stream().map(name -> new Slot(name, ""));
        return new Shape(Stream.concat(visible, hidden).toList());
    }

    /** The names of the hidden columns that MariaDB logs after the others, one for each long unique key. */
    public static List<String> hashColumns(TableDefinition table) {
        long count = table.uniqueKeys().stream().filter(UniqueKey::hashed).count();
        return LongStream.rangeClosed(1, count)
                .mapToObj(number -> "DB_ROW_HASH_" + number)
                .toList();
    }

    /**
     * Why values of the upstream's table would be misplaced in the downstream's, as a clause that names both.
     *
     * @param byName whether the rows come with the names of their columns
     * @param bare whether they come without signs and character sets
     */
    public static Optional<String> obstacle(
            TableDefinition upstream, TableDefinition downstream, boolean byName, boolean bare) {
        return of(upstream, bare)
                .misfitIn(of(downstream, bare), byName)
                .map(what -> "the downstream table %s does not fit the upstream's %s: %s"
                        .formatted(downstream.name(), upstream.name(), what));
    }

    /**
     * The places at which bare rows give a string another size than the table does. Sizes count bytes, so that is the one hint
     * of another character set that such rows hold. It may also be a column that somebody has made wider.
     */
    public static List<Integer> otherSizes(TableLayout rows, TableDefinition table) {
        return IntStream.range(
                        0, Math.min(rows.columns().size(), table.columns().size()))
                .filter(place ->
                        hasOtherSize(rows.columns().get(place), table.columns().get(place)))
                .boxed()
                .toList();
    }

    private static boolean hasOtherSize(Column logged, ColumnDefinition column) {
        return logged.bare()
                && logged.type() == column.type()
                && switch (logged.type()) {
                    case CHAR, VARCHAR -> logged.size() != column.size();
                    // The server rounds a TEXT's size down to whole characters.
                    case BLOB -> Math.abs(logged.size() - column.size()) > 3;
                    default -> false;
                };
    }

    /** Types, and further columns at the end, are no misfit here, since a row event shows those. */
    public Optional<String> misfitIn(Shape target, boolean byName) {
        for (int place = 0; place < slots.size(); place++) {
            Slot slot = slots.get(place);
            int namesake = target.placeOf(slot.key(), place);
            if (!byName && namesake >= 0 && namesake != place) {
                return Optional.of(
                        "%s is its column %d and the upstream's column %d, and columns are matched by position"
                                .formatted(slot.name, namesake + 1, place + 1));
            }
            if (!byName && namesake < 0 && place < target.slots.size()) {
                return Optional.of("its column %d is %s and the upstream's is %s, and columns are matched by position"
                        .formatted(place + 1, target.slots.get(place).name, slot.name));
            }
            if (namesake >= 0 && !target.slots.get(namesake).keepsMembersOf(slot)) {
                String members = target.slots.get(namesake).members;
                return Optional.of("its column %s is %s, and the upstream's is %s"
                        .formatted(slot.name, members.isEmpty() ? "of another type" : members, slot.members));
            }
            if (namesake >= 0 && !target.slots.get(namesake).encoding.reads(slot.encoding)) {
                return Optional.of("its column %s is %s and the upstream's is %s, which the binlog does not say"
                        .formatted(
                                slot.name, target.slots.get(namesake).encoding.words(), slot.encoding.words()));
            }
        }
        return Optional.empty();
    }

    private int placeOf(String key, int likely) {
        return likely < slots.size() && slots.get(likely).key().equals(key)
                ? likely
                : Iterables.indexOf(slots, slot -> slot.key().equals(key));
    }

    /** Leaves out some columns, and the members or the encodings of others. The names are in lower case. */
    public Shape without(Set<String> columns, Set<String> membersOf, Predicate<String> encodingOf) {
        return new Shape(slots.stream()
                .filter(slot -> !columns.contains(slot.key()))
                .map(slot -> new Slot(
                        slot.name,
                        membersOf.contains(slot.key()) ? "" : slot.members,
                        encodingOf.test(slot.key()) ? Encoding.NONE : slot.encoding))
                .toList());
    }

    /** Stands for the shape where many are kept. */
    public long digest() {
        Hasher hasher = Hashing.murmur3_128().newHasher();
        for (Slot slot : slots) {
            hasher.putString(slot.key() + '\0' + slot.members + '\0' + slot.encoding.words() + '\0', UTF_8);
        }
        return hasher.hash().asLong();
    }
}
