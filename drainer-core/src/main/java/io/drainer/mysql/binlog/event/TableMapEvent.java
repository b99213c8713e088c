package io.drainer.mysql.binlog.event;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Column;
import io.drainer.model.ColumnType;
import io.drainer.model.TableLayout;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.binlog.event.ColumnFormat.Storage;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table as a Table_map event describes it: what its columns mean, and how to read them. */
record TableMapEvent(TableLayout layout, List<ColumnFormat> formats) {
    /** MySQL's own limit. */
    private static final int MAX_COLUMNS = 4096;

    // The optional fields that we use. MySQL 8 logs signs and collations always, and the others if
    // binlog_row_metadata=FULL. MySQL 5.7 logs none, and nor does MariaDB unless it is told to.
    private static final int SIGNS = 1;
    private static final int COMMON_COLLATION = 2;
    private static final int COLLATIONS = 3;
    private static final int NAMES = 4;
    private static final int SET_MEMBERS = 5;
    private static final int ENUM_MEMBERS = 6;
    private static final int PRIMARY_KEY = 8;
    private static final int PRIMARY_KEY_WITH_PREFIXES = 9;
    private static final int COMMON_COLLATION_OF_MEMBERS = 10;
    private static final int COLLATIONS_OF_MEMBERS = 11;

    /** Reads an event's body from the names on. The columns of a table that is not wanted are never looked at. */
    static Optional<TableMapEvent> read(ByteReader body, Flavour writer, Predicate<TableName> wanted) {
        TableName name = new TableName(name(body), name(body));
        if (!wanted.test(name)) {
            return Optional.empty();
        }
        try {
            List<ColumnFormat> formats = formats(body);
            requireKnownWidths(name, formats, writer);
            Map<Integer, ByteReader> fields = optionalFields(body);
            List<Column> columns = fields.isEmpty() && !writer.has(Trait.ALWAYS_LOGS_SIGNS)
                    ? formats.stream().map(ColumnFormat::undescribed).toList()
                    : columns(formats, fields, writer);
            return Optional.of(
                    new TableMapEvent(new TableLayout(name, columns, primaryKey(fields, columns.size())), formats));
        } catch (MalformedBytesException e) {
            throw new MalformedBytesException("in table " + name + ", " + e.getMessage(), e);
        }
    }

    private static String name(ByteReader body) {
        String name = body.text(body.packed());
        body.skip(1);
        return name;
    }

    private static List<ColumnFormat> formats(ByteReader body) {
        long count = body.packed();
        require(count >= 1 && count <= MAX_COLUMNS, "the number of columns is impossible");
        ByteReader types = body.slice(count);
        ByteReader metadata = body.slice(body.packed());
        List<ColumnFormat> formats = new ArrayList<>();
        while (types.hasMore()) {
            formats.add(ColumnFormat.read(types.unsignedByte(), metadata));
        }
        require(!metadata.hasMore(), "the columns' sizes do not fit their types");
        body.skip((count + 7) / 8); // which columns allow NULL
        return List.copyOf(formats);
    }

    /** MariaDB logs its own old format, whose width depends on the fraction, just as MySQL logs one without fractions. */
    private static void requireKnownWidths(TableName name, List<ColumnFormat> formats, Flavour writer) {
        if (writer.has(Trait.DOMAIN_GTIDS) && count(formats, format -> format.storage() == Storage.OLD_TIME) > 0) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "table %s has a column in the time format of MariaDB 5.3, whose values the binlog does not describe"
                            .formatted(name),
                    "leave the table out with a filter. To replicate it, then rebuild it upstream with ALTER TABLE ..."
                            + " FORCE under mysql56_temporal_format=ON, and include it again");
        }
    }

    private static Map<Integer, ByteReader> optionalFields(ByteReader body) {
        Map<Integer, ByteReader> fields = new HashMap<>();
        while (body.hasMore()) {
            fields.put(body.unsignedByte(), body.slice(body.packed()));
        }
        return fields;
    }

    private static List<Column> columns(List<ColumnFormat> formats, Map<Integer, ByteReader> fields, Flavour writer) {
        // MariaDB's list of collations also has a place for each spatial column.
        Predicate<ColumnFormat> listed = format ->
                format.hasCollation() || (format.type() == ColumnType.GEOMETRY && writer.has(Trait.DOMAIN_GTIDS));
        Iterator<Boolean> signs = signs(fields, count(formats, ColumnFormat::hasSign));
        Iterator<Integer> collations =
                collations(fields.get(COLLATIONS), fields.get(COMMON_COLLATION), count(formats, listed), writer);
        ByteReader names = fields.get(NAMES);
        List<Column> columns = new ArrayList<>();
        for (ColumnFormat format : formats) {
            int collation = listed.test(format) ? collations.next() : 0;
            columns.add(new Column(
                    names == null ? null : names.text(names.packed()),
                    format.type(),
                    format.hasSign() && signs.next() && format.type() != ColumnType.YEAR,
                    format.size(),
                    format.scale(),
                    format.hasCollation() ? collation : 0));
        }
        if (fields.containsKey(ENUM_MEMBERS) || fields.containsKey(SET_MEMBERS)) {
            addMembers(columns, fields, writer);
        }
        return columns;
    }

    private static void addMembers(List<Column> columns, Map<Integer, ByteReader> fields, Flavour writer) {
        int[] places = IntStream.range(0, columns.size())
                .filter(place -> columns.get(place).type() == ColumnType.ENUM
                        || columns.get(place).type() == ColumnType.SET)
                .toArray();
        Iterator<Integer> collations = collations(
                fields.get(COLLATIONS_OF_MEMBERS), fields.get(COMMON_COLLATION_OF_MEMBERS), places.length, writer);
        for (int place : places) {
            Column column = columns.get(place);
            ByteReader members = fields.get(column.type() == ColumnType.ENUM ? ENUM_MEMBERS : SET_MEMBERS);
            int collation = collations.next();
            if (members != null) {
                columns.set(place, column.withMembers(LoggedMembers.read(members, collation)));
            }
        }
    }

    private static List<TableLayout.Key> primaryKey(Map<Integer, ByteReader> fields, int width) {
        boolean prefixes = fields.containsKey(PRIMARY_KEY_WITH_PREFIXES);
        ByteReader field = fields.get(prefixes ? PRIMARY_KEY_WITH_PREFIXES : PRIMARY_KEY);
        List<Integer> columns = new ArrayList<>();
        while (field != null && field.hasMore()) {
            long place = field.packed();
            require(place >= 0 && place < width, "the primary key has a column that the table lacks");
            columns.add((int) place);
            if (prefixes) {
                long unusedLength = field.packed();
            }
        }
        return columns.isEmpty() ? List.of() : List.of(new TableLayout.Key(TableLayout.Key.PRIMARY, columns));
    }

    private static int count(List<ColumnFormat> formats, Predicate<ColumnFormat> which) {
        return (int) formats.stream().filter(which).count();
    }

    /** For each numeric column, whether it is unsigned. Unlike other bitmaps, this one starts at the highest bit. */
    private static Iterator<Boolean> signs(Map<Integer, ByteReader> fields, int count) {
        ByteReader field = fields.get(SIGNS);
        if (field == null) {
            require(count == 0, "the event does not say which columns are unsigned");
            return Collections.emptyIterator();
        }
        int bitmap = field.bitmap(count);
        return IntStream.range(0, count)
                .mapToObj(index -> field.bit(bitmap, index ^ 7))
                .iterator();
    }

    /** The server logs whichever is shorter: every collation, or the most common one and the exceptions. */
    private static Iterator<Integer> collations(
            @Nullable ByteReader each, @Nullable ByteReader common, int count, Flavour writer) {
        int[] collations = new int[count];
        if (each != null) {
            Arrays.setAll(collations, unused -> (int) each.packed());
        } else if (common != null) {
            Arrays.fill(collations, (int) common.packed());
            while (common.hasMore()) {
                long index = common.packed();
                int collation = (int) common.packed();
                // Places beyond ours belong to the hidden columns of multi-valued indexes.
                if (index >= 0 && index < count) {
                    collations[(int) index] = collation;
                }
            }
        } else {
            require(count == 0, "the event does not say which character sets the columns have");
        }
        return Arrays.stream(collations)
                .map(id -> writer.has(Trait.DOMAIN_GTIDS) ? MariaDbCollations.portable(id) : id)
                .iterator();
    }
}
