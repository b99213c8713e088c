package io.drainer.mysql.sink.rows;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.drainer.model.Column;
import io.drainer.model.ColumnType;
import io.drainer.model.TableLayout;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.TableKind;
import io.drainer.model.table.UniqueKey;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.catalog.ExactMembers;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Matches a stream's columns to a downstream table's: by name where the stream has names, else by position. There is no
 * schema history, because DDL is applied in order, so that the downstream's definition is the one at our position. The
 * types are checked, because where that fails to hold, values would land in the wrong columns.
 *
 * @param mayBeJson whether a LONGTEXT may be MariaDB's JSON. No other text goes into a JSON column, which would lay it out anew.
 */
public record ColumnMatcher(
        TableDefinition table,
        Map<Integer, String> charsets,
        Flavour flavour,
        boolean partialColumns,
        Predicate<Column> mayBeJson) {
    private static final Logger LOG = LoggerFactory.getLogger(ColumnMatcher.class);
    static final ImmutableList<ColumnType> INTEGERS_BY_WIDTH = ImmutableList.of(
            ColumnType.TINYINT, ColumnType.SMALLINT, ColumnType.MEDIUMINT, ColumnType.INT, ColumnType.BIGINT);

    /** Throws what the first row with these columns would stop the node with. */
    public void requireFit(List<Column> columns) {
        var unused = match(new TableLayout(table.name(), columns));
    }

    /** The bound columns, by their places in the downstream's definition. */
    NavigableMap<Integer, TargetColumn> match(TableLayout layout) {
        requireUnversioned(layout);
        List<Column> columns = layout.columns();
        int own = table.columns().size();
        boolean named = layout.isNamed();
        // Some servers log the hidden columns of functional indexes, after the others.
        boolean sameCount = columns.size() == own || columns.size() == own + table.hiddenColumns();
        if (!named && !sameCount && !partialColumns) {
            throw mismatch("it has %d columns, and the upstream's rows have %d".formatted(own, columns.size()));
        }
        NavigableMap<Integer, TargetColumn> bound = new TreeMap<>();
        for (int place = 0; place < columns.size(); place++) {
            Column column = columns.get(place);
            int target = named ? indexOf(requireNonNull(column.name())) : place;
            if (target >= 0 && target < own) {
                bound.put(target, bind(place, column, table.columns().get(target)));
            } else if (!partialColumns
                    && !(named && isHash(column))
                    && (!sameCount || place < own || holdsOnlyHashes(named))) {
                throw mismatch("it has no column " + column.name());
            }
        }
        return bound;
    }

    /** MariaDB logs a DELETE from such a table as an update of {@code row_end}, and each old version as an insert. */
    private void requireUnversioned(TableLayout layout) {
        List<Column> columns = layout.columns();
        int own = table.columns().size();
        List<Column> extra = columns.subList(Math.min(own, columns.size()), Math.min(own + 2, columns.size()));
        boolean hasPeriod = extra.size() == 2
                && extra.stream().allMatch(column -> column.type() == ColumnType.TIMESTAMP && column.scale() == 6)
                && (layout.isNamed() ? "row_end".equals(extra.get(1).name()) : layout.isBare() && !partialColumns);
        if (hasPeriod || table.kind() == TableKind.SYSTEM_VERSIONED) {
            String how = table.kind() == TableKind.SYSTEM_VERSIONED
                    ? "the downstream table %s is system-versioned"
                    : "the upstream's rows for %s have two more TIMESTAMP(6) columns, as those of a system-versioned table do";
            throw new DrainerException(
                    ErrorCode.TABLE_MISMATCH,
                    how.formatted(table.name()) + ", and such a table cannot be replicated",
                    "leave it out with ignore-table; or drop its system versioning on both sides and use 'drainer recopy'");
        }
    }

    /** The hidden column of a long unique key holds nothing that the downstream needs, whether or not it has the key. */
    private static boolean isHash(Column column) {
        return column.type() == ColumnType.BIGINT
                && requireNonNull(column.name()).matches("DB_ROW_HASH_\\d+");
    }

    /** Whether a further column would show by its name if it were one of the table's hidden ones. */
    private boolean holdsOnlyHashes(boolean named) {
        return named && table.uniqueKeys().stream().anyMatch(UniqueKey::hashed);
    }

    private int indexOf(String name) {
        return Iterables.indexOf(table.columns(), column -> column.name().equalsIgnoreCase(name));
    }

    private TargetColumn bind(int place, Column source, ColumnDefinition target) {
        String charset = source.collation() == Column.BINARY_COLLATION
                ? null
                : source.collation() == 0 ? target.charset() : charsetOf(source);
        Conversion conversion = Conversion.of(source, charset, target, flavour, mayBeJson);
        if (conversion instanceof Conversion.JsonToText || conversion instanceof Conversion.TextToJson) {
            return new TargetColumn(place, target, flavour, StringForm.BINARY, false, false, conversion);
        }
        boolean converted = !Objects.equals(charset, target.charset());
        if (!fits(source, target, converted) || (converted && (charset == null || target.charset() == null))) {
            throw mismatch("its column %s is %s%s, and the upstream's column %d is %s"
                    .formatted(
                            target.name(),
                            target.declaration(),
                            target.charset() == null ? "" : " in " + target.charset(),
                            place + 1,
                            describe(source, charset)));
        }
        StringForm form = StringForm.of(source, charset, target, flavour)
                .orElseThrow(
                        () -> mismatch("the text of its column %s is in %s upstream, which cannot be recoded for %s"
                                .formatted(target.name(), charset, flavour.product())));
        if (converted) {
            LOG.warn(
                    "The column {} of {} is in {} downstream and in {} upstream, so its text is converted.",
                    target.name(),
                    table.name(),
                    target.charset(),
                    charset);
        }
        return new TargetColumn(
                place,
                target,
                flavour,
                form,
                converted,
                PointUpdates.maySet(source, charset, target, form),
                conversion);
    }

    private String charsetOf(Column source) {
        String charset =
                source.collation() == Column.TIDB_LATIN1_COLLATION ? "utf8mb4" : charsets.get(source.collation());
        if (charset == null) {
            throw mismatch("the downstream does not know the upstream's collation number " + source.collation());
        }
        return charset;
    }

    /** Whether the target holds every value of the source unchanged. */
    private boolean fits(Column source, ColumnDefinition target, boolean converted) {
        int width = INTEGERS_BY_WIDTH.indexOf(source.type());
        if (width >= 0) {
            return INTEGERS_BY_WIDTH.indexOf(target.type()) >= width
                    && (source.bare() || source.unsigned() == target.unsigned());
        }
        if (source.type() != target.type() || !keepsMembers(source, target)) {
            return false;
        }
        return partialColumns
                || switch (source.type()) {
                    // Strict mode lets trailing spaces be cut off in silence, so the length is not left to it.
                    case VARCHAR -> converted || target.size() >= source.size();
                    // A wider BINARY would pad the value.
                    case CHAR ->
                        converted
                                || source.size() == 0
                                || (target.charset() == null
                                        ? target.size() == source.size()
                                        : target.size() >= source.size());
                    // The server rounds a TEXT's size down to whole characters. TiDB gives no size for a VECTOR.
                    case BLOB ->
                        target.size() + 3 >= source.size() || (target.size() == 0 && StringForm.isVector(target));
                    case DECIMAL, TIME, DATETIME, TIMESTAMP -> target.scale() >= source.scale();
                    default -> true;
                };
    }

    /** Whether the stream has a member of an ENUM or a SET that the catalog cannot print. */
    static boolean needsExactMembers(TableLayout layout) {
        return layout.columns().stream()
                .flatMap(column -> column.members().stream())
                .flatMapToInt(String::codePoints)
                .anyMatch(Character::isSupplementaryCodePoint);
    }

    /** ENUM and SET values travel as numbers, so the target must begin with all the members that the stream tells of. */
    private static boolean keepsMembers(Column source, ColumnDefinition target) {
        List<String> wanted = source.members();
        List<String> own = wanted.isEmpty() ? List.of() : ExactMembers.printed(target);
        return own.size() >= wanted.size()
                && IntStream.range(0, wanted.size()).allMatch(place -> mayBe(own.get(place), wanted.get(place)));
    }

    /** A binary member that is printed in hexadecimal passes for any. */
    private static boolean mayBe(String printed, String member) {
        int[] found = letters(printed);
        int[] wanted = letters(ExactMembers.print(member));
        return printed.startsWith("x")
                || (found.length == wanted.length
                        && IntStream.range(0, found.length)
                                .allMatch(at -> found[at] == wanted[at] || wanted[at] == Column.UNKNOWN));
    }

    /** Not every server doubles a backslash. */
    private static int[] letters(String printed) {
        return CharMatcher.is('\\').collapseFrom(printed, '\\').codePoints().toArray();
    }

    private static String describe(Column column, @Nullable String charset) {
        String members = column.members().stream().map(ExactMembers::print).collect(joining(",", "(", ")"));
        return column.type().name().toLowerCase(Locale.ROOT)
                + (column.members().isEmpty() ? "" : members)
                + (column.unsigned() ? " unsigned" : "")
                + (column.size() > 0 ? " of size " + column.size() : "")
                + (column.scale() > 0 ? " with " + column.scale() + " fraction digits" : "")
                + (charset == null ? "" : " in " + charset);
    }

    private DrainerException mismatch(String what) {
        return new DrainerException(
                ErrorCode.TABLE_MISMATCH,
                "the downstream table %s does not fit the upstream's: %s".formatted(table.name(), what),
                "give it the definition that the upstream's table had at this position, and start again");
    }
}
