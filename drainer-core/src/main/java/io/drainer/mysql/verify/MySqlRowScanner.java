package io.drainer.mysql.verify;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.hash.Hashing;
import io.drainer.model.ColumnType;
import io.drainer.model.Row;
import io.drainer.model.Value;
import io.drainer.model.table.ColumnForm;
import io.drainer.model.table.Engine;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.spi.KeyRange;
import io.drainer.spi.verify.Checksum;
import io.drainer.spi.verify.ComparedColumn;
import io.drainer.spi.verify.Label;
import io.drainer.spi.verify.RowScanner;
import io.drainer.spi.verify.Side;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The queries on one table. */
final class MySqlRowScanner implements RowScanner {
    /** The types that every server puts in the same order, as it does binary strings. */
    private static final Set<ColumnType> OF_ONE_ORDER = EnumSet.of(
            ColumnType.TINYINT,
            ColumnType.SMALLINT,
            ColumnType.MEDIUMINT,
            ColumnType.INT,
            ColumnType.BIGINT,
            ColumnType.DECIMAL,
            ColumnType.DATE,
            ColumnType.DATETIME,
            ColumnType.TIMESTAMP);

    private final Side side;
    private final ServerPair servers;
    private final Cells cells;
    private final TableCells table;
    private final Engine engine;
    private final List<ComparedColumn> columns;
    private final List<ComparedColumn> key;
    /** Those of the columns that name a row. */
    private final Labels naming;

    private final RowHashes hashes;

    MySqlRowScanner(
            Session session,
            Side side,
            ServerPair servers,
            TableDefinition table,
            List<ComparedColumn> columns,
            List<ComparedColumn> key) {
        this.side = side;
        this.servers = servers;
        this.cells = new Cells(servers);
        this.table = new TableCells(
                session,
                SqlText.quote(table.name()) + " AS t",
                columns.stream().map(column -> cells.field(column, side)).toList());
        this.engine = table.storage();
        this.columns = columns;
        this.key = key;
        this.naming = new Labels(key.isEmpty() ? columns : key, side);
        this.hashes = RowHashes.of(this.table, naming);
    }

    @Override
    public Ranges ranges() {
        if (!readsRanges()) {
            return Ranges.NONE;
        }
        return key.stream().allMatch(this::hasOneOrder) ? Ranges.ALIKE : Ranges.ROUGHLY_ALIKE;
    }

    /**
     * The order of UUIDs depends on the release of MariaDB that made the table. And MariaDB's 0900 collations are other
     * names for its own, which follow a later Unicode.
     */
    private boolean hasOneOrder(ComparedColumn column) {
        String collation = Strings.nullToEmpty(column.upstream().collation());
        return column.upstream().form() != ColumnForm.UUID
                && collation.equals(Strings.nullToEmpty(column.downstream().collation()))
                && (servers.areOfOneFamily() || !collation.contains("_0900_"));
    }

    /**
     * MySQL uses no index for an inequality on an ENUM or a SET, nor in ARCHIVE. On TiDB a range of text would hold other
     * rows than upstream, even in a collation of the same name: TiDB trims spaces where MySQL pads with them, so that a
     * string comes before the same with a tab added, and not after it.
     */
    private boolean readsRanges() {
        if (!table.session().has(Trait.COLLATION_NUMBERS)) {
            return key.stream()
                    .map(column -> column.on(side))
                    .allMatch(column -> OF_ONE_ORDER.contains(column.type()) || Labels.isBinary(column));
        }
        List<ColumnType> types = key.stream()
                .map(column -> requireNonNullElse(column.on(side).type(), ColumnType.GEOMETRY))
                .toList();
        return engine != Engine.ARCHIVE
                && !EnumSet.of(ColumnType.ENUM, ColumnType.SET).contains(types.get(0))
                && !types.contains(ColumnType.GEOMETRY);
    }

    @Override
    public KeyRange firstRows(KeyRange range, long rows) {
        String lastKey = "SELECT %1$s FROM %2$s WHERE %3$s ORDER BY %1$s LIMIT %4$s, 1"
                .formatted(list(key, Cells::reference), table.from(), condition(range), rows - 1);
        List<String> bound = new ArrayList<>();
        // The literals are made outside, so that they are not made for each row that is passed over.
        table.stream("SELECT %s FROM (%s) AS t".formatted(list(key, MySqlRowScanner::literalSql), lastKey), row -> {
            for (int part = 1; part <= key.size(); part++) {
                bound.add(row.getString(part));
            }
        });
        return bound.isEmpty() ? range : new KeyRange(range.after(), bound);
    }

    @Override
    public Checksum checksum(KeyRange range, int limit) {
        return hashes.checksum(condition(range), limit);
    }

    @Override
    public List<StoredRow> scan(KeyRange range, int limit) {
        String query = "SELECT %s, %s FROM %s WHERE %s LIMIT %s"
                .formatted(table.selectList(), naming.sql(), table.from(), condition(range), limit);
        List<StoredRow> rows = new ArrayList<>();
        table.stream(query, row -> {
            long[] fingerprints = table.read(row).stream()
                    .mapToLong(MySqlRowScanner::fingerprint)
                    .toArray();
            rows.add(new StoredRow(fingerprints, naming.read(row, fingerprints.length + 1)));
        });
        return rows;
    }

    @Override
    public Checksum checksum() {
        return hashes.checksum();
    }

    @Override
    public Map<Long, Checksum> bucketChecksums() {
        return hashes.bucketChecksums();
    }

    @Override
    public Map<Long, Long> copiesIn(Set<Long> buckets) {
        return hashes.copiesIn(buckets);
    }

    @Override
    public Map<Long, List<Label>> labelsOf(Collection<Long> wanted) {
        return hashes.labelsOf(wanted);
    }

    @Override
    public long loggedCell(ComparedColumn column, Value value) {
        return fingerprint(cells.logged(table.session(), column, value));
    }

    @Override
    public long loggedHash(Row image) {
        List<byte @Nullable []> logged = new ArrayList<>(columns.size());
        for (ComparedColumn column : columns) {
            logged.add(cells.logged(table.session(), column, image.get(column.place())));
        }
        return Cells.hash(logged);
    }

    @Override
    public List<Label> loggedLabels(Row image) {
        return naming.of(image);
    }

    private static long fingerprint(byte @Nullable [] cell) {
        return cell == null
                ? NULL
                : Hashing.farmHashFingerprint64().hashBytes(cell).asLong();
    }

    /** Spelt out column by column, since MySQL uses no index to compare rows as wholes. */
    private String condition(KeyRange range) {
        return compare(range.after(), ">", ">") + " AND " + compare(range.through(), "<", "<=");
    }

    private String compare(List<String> bound, String operator, String lastOperator) {
        StringJoiner alternatives = new StringJoiner(" OR ", "(", ")").setEmptyValue("TRUE");
        StringBuilder equalSoFar = new StringBuilder();
        for (int part = 0; part < bound.size(); part++) {
            String column = Cells.reference(key.get(part));
            String relation = part == bound.size() - 1 ? lastOperator : operator;
            alternatives.add("%s%s %s %s".formatted(equalSoFar, column, relation, bound.get(part)));
            equalSoFar.append(column).append(" = ").append(bound.get(part)).append(" AND ");
        }
        return alternatives.toString();
    }

    private static String literalSql(ComparedColumn column) {
        String value = Cells.reference(column);
        return switch (requireNonNull(column.upstream().type())) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, YEAR, DECIMAL -> "CONCAT(%s + 0)".formatted(value);
            case ENUM, SET, BIT -> "CONCAT(CAST(%s AS UNSIGNED))".formatted(value);
            case FLOAT, DOUBLE -> "CONCAT(%s + 0E0)".formatted(value);
            case DATE, TIME, DATETIME, TIMESTAMP -> "CONCAT('''', %s, '''')".formatted(value);
            // A literal yields to the column's collation.
            case CHAR, VARCHAR, BLOB, GEOMETRY, JSON ->
                "CONCAT('_%s x''', HEX(%s), '''')"
                        .formatted(requireNonNullElse(column.upstream().charset(), "binary"), value);
        };
    }

    private static String list(List<ComparedColumn> items, Function<ComparedColumn, String> sql) {
        return items.stream().map(sql).collect(joining(", "));
    }
}
