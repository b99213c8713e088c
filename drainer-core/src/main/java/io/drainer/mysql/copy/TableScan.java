package io.drainer.mysql.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.drainer.checkpoint.TableName;
import io.drainer.model.ColumnType;
import io.drainer.model.Entry;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.Value;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.json.SelectedJson;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.TwoDigitYear;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads one table's rows as the values that its binlog would hold, in batches of bounded size. */
final class TableScan {
    /** On MariaDB, a plain SELECT of a MyISAM table would queue behind the writers that wait for our own lock on it. */
    static final String SELECT = "SELECT HIGH_PRIORITY ";

    private static final int BATCH_ROWS = 10_000;
    private static final int BATCH_VALUES = 100_000;
    private static final int BATCH_BYTES = 2 << 20;

    private final TableName name;
    private final TableDefinition definition;
    private final List<ColumnDefinition> columns;
    private final TableLayout layout;

    /** The columns that are virtual on both sides. Read under our settings, their values say nothing of the stored rows. */
    private final boolean[] leftOut;

    private List<RowChange> batch = new ArrayList<>();
    private long bytes;

    /** {@code charsets} has the character set of each collation, by its id. */
    TableScan(TableName name, TableDefinition definition, TableDefinition target, Map<Integer, String> charsets) {
        this.name = name;
        this.definition = definition;
        this.columns = definition.columns();
        this.leftOut = new boolean[columns.size()];
        for (int place = 0; place < leftOut.length; place++) {
            ColumnDefinition column = columns.get(place);
            leftOut[place] = column.virtual()
                    && target.columns().stream()
                            .anyMatch(other -> other.virtual() && other.name().equalsIgnoreCase(column.name()));
        }
        this.layout = new TableLayout(
                name,
                columns.stream().map(column -> column.asLogged(true, charsets)).toList());
    }

    void read(Session upstream, Consumer<Entry.Rows> batches) {
        List<String> fields = IntStream.range(0, columns.size())
                .mapToObj(place -> leftOut[place] ? "NULL" : selected(columns.get(place)))
                .toList();
        int mostRows = Math.min(BATCH_ROWS, BATCH_VALUES / columns.size());
        Session.RowConsumer consumer = row -> {
            add(row);
            if (batch.size() >= mostRows || bytes >= BATCH_BYTES) {
                batches.accept(takeBatch());
            }
        };
        if (upstream.has(Trait.JSON_TABLE) || IntStream.range(0, columns.size()).noneMatch(this::isJson)) {
            upstream.stream(query(fields), consumer);
        } else {
            new StoredJsonScan(upstream, name, definition).read(fields, this::isJson, consumer);
        }
        if (!batch.isEmpty()) {
            batches.accept(takeBatch());
        }
    }

    private String query(List<String> fields) {
        return IntStream.range(0, fields.size())
                .mapToObj(place ->
                        fields.get(place) + (isJson(place) ? ", " + SelectedJson.innerTypes(fields.get(place)) : ""))
                .collect(joining(", ", SELECT, " FROM " + SqlText.quote(name) + " t"));
    }

    private boolean isJson(int place) {
        return !leftOut[place] && columns.get(place).type() == ColumnType.JSON;
    }

    private void add(ResultSet row) throws SQLException {
        Value[] values = new Value[columns.size()];
        int field = 1;
        for (int place = 0; place < values.length; place++) {
            if (leftOut[place]) {
                values[place] = Value.ABSENT;
                field++;
                continue;
            }
            ColumnType type = layout.columns().get(place).type();
            byte[] text = row.getBytes(field++);
            byte[] innerTypes = type == ColumnType.JSON ? row.getBytes(field++) : null;
            values[place] =
                    text == null ? Value.NULL : value(type, columns.get(place).unsigned(), text, innerTypes);
            bytes += text == null ? 0 : text.length;
        }
        batch.add(new RowChange.Insert(new Row(values)));
    }

    private Entry.Rows takeBatch() {
        Entry.Rows full = new Entry.Rows(layout, false, batch);
        batch = new ArrayList<>();
        bytes = 0;
        return full;
    }

    private static String selected(ColumnDefinition column) {
        String name = "t." + SqlText.quote(column.name());
        if (column.form().isPrintedBinary()) {
            return "CAST(%s AS BINARY(%d))".formatted(name, column.size());
        }
        if (TwoDigitYear.is(column)) {
            return TwoDigitYear.withCentury(name);
        }
        return switch (requireNonNull(column.type())) {
            // By itself a FLOAT prints six digits, and one with a stated scale is rounded to it.
            case FLOAT, DOUBLE -> name + " * 1E0";
            case ENUM, SET, BIT, YEAR -> "CAST(" + name + " AS UNSIGNED)";
            default -> name;
        };
    }

    private static Value value(ColumnType type, boolean unsigned, byte[] text, byte @Nullable [] innerTypes) {
        return switch (type) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT ->
                unsigned
                        ? new Value.Unsigned(Long.parseUnsignedLong(ascii(text)))
                        : new Value.Signed(Long.parseLong(ascii(text)));
            case ENUM, SET, BIT, YEAR -> new Value.Unsigned(Long.parseUnsignedLong(ascii(text)));
            case FLOAT, DOUBLE -> new Value.Real(Double.parseDouble(ascii(text)));
            case DECIMAL -> new Value.Decimal(ascii(text));
            case DATE, TIME, DATETIME, TIMESTAMP -> new Value.Temporal(ascii(text));
            case CHAR, VARCHAR, BLOB, GEOMETRY -> new Value.Bytes(text);
            case JSON -> SelectedJson.document(text, innerTypes);
        };
    }

    private static String ascii(byte[] text) {
        return new String(text, ISO_8859_1);
    }
}
