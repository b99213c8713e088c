package io.drainer.mysql.verify;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.hash.Hashing;
import io.drainer.model.ColumnType;
import io.drainer.model.Row;
import io.drainer.model.Value;
import io.drainer.model.table.Engine;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlFailure;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.KeyRange;
import io.drainer.spi.verify.Checksum;
import io.drainer.spi.verify.ComparedColumn;
import io.drainer.spi.verify.Label;
import io.drainer.spi.verify.RowScanner;
import io.drainer.spi.verify.Side;
import io.drainer.spi.verify.Unsettled;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The queries on one table. The server hashes the rows, so that as a rule only a count and a sum cross the network. */
final class MySqlRowScanner implements RowScanner {
    private final Session session;
    private final Side side;
    private final String table;
    private final Engine engine;
    private final List<ComparedColumn> columns;
    private final List<ComparedColumn> key;

    /** The columns that name a row. */
    private final List<ComparedColumn> naming;

    private final String hash;

    MySqlRowScanner(
            Session session, Side side, TableDefinition table, List<ComparedColumn> columns, List<ComparedColumn> key) {
        this.session = session;
        this.side = side;
        this.table = SqlText.quote(table.name()) + " AS t";
        this.engine = table.storage();
        this.columns = columns;
        this.key = key;
        this.naming = key.isEmpty() ? columns : key;
        this.hash = Cells.hashSql(columns, side);
    }

    /** MySQL uses no index for an inequality on an ENUM or a SET, nor in ARCHIVE. */
    @Override
    public boolean readsRanges() {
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
                .formatted(list(key, Cells::reference), table, condition(range), rows - 1);
        List<String> bound = new ArrayList<>();
        // The literals are made outside, so that they are not made for each row that is passed over.
        stream("SELECT %s FROM (%s) AS t".formatted(list(key, MySqlRowScanner::literalSql), lastKey), row -> {
            for (int part = 1; part <= key.size(); part++) {
                bound.add(row.getString(part));
            }
        });
        return bound.isEmpty() ? range : new KeyRange(range.after(), bound);
    }

    @Override
    public Checksum checksum(KeyRange range, int limit) {
        return queryChecksum("SELECT COUNT(*), SUM(h) FROM (SELECT %s AS h FROM %s WHERE %s LIMIT %s) AS chunk"
                .formatted(hash, table, condition(range), limit));
    }

    @Override
    public List<StoredRow> scan(KeyRange range, int limit) {
        String fields = list(columns, column -> Cells.sql(column, side, Cells.reference(column))) + ", "
                + Labels.sql(key, side);
        List<StoredRow> rows = new ArrayList<>();
        stream("SELECT %s FROM %s WHERE %s LIMIT %s".formatted(fields, table, condition(range), limit), row -> {
            long[] cells = new long[columns.size()];
            for (int column = 0; column < cells.length; column++) {
                cells[column] = fingerprint(row.getBytes(column + 1));
            }
            rows.add(new StoredRow(cells, Labels.read(key, row, cells.length + 1)));
        });
        return rows;
    }

    @Override
    public Checksum checksum() {
        return queryChecksum("SELECT COUNT(*), SUM(%s) FROM %s".formatted(hash, table));
    }

    @Override
    public Map<Long, Checksum> bucketChecksums() {
        return byNumber(
                "SELECT h >> %s AS bucket, COUNT(*), SUM(h) FROM %s GROUP BY bucket"
                        .formatted(BUCKET_SHIFT, allHashes()),
                row -> readChecksum(row, 2));
    }

    @Override
    public Map<Long, Long> copiesIn(Set<Long> buckets) {
        return byNumber(
                "SELECT h, COUNT(*) FROM %s WHERE h >> %s IN (%s) GROUP BY h"
                        .formatted(allHashes(), BUCKET_SHIFT, list(buckets, Long::toUnsignedString)),
                row -> row.getLong(2));
    }

    @Override
    public Map<Long, List<Label>> labelsOf(Collection<Long> hashes) {

        return byNumber(
                "SELECT %1$s, %2$s FROM %3$s WHERE %1$s IN (%4$s)"
                        .formatted(hash, Labels.sql(naming, side), table, list(hashes, Long::toUnsignedString)),
                row -> Labels.read(naming, row, 2));
    }

    @Override
    public long loggedCell(ComparedColumn column, Value value) {
        return fingerprint(Cells.logged(session, column, value));
    }

    @Override
    public long loggedHash(Row image) {
        return Cells.hash(session, columns, image);
    }

    @Override
    public List<Label> loggedLabels(Row image) {
        return Labels.of(naming, image);
    }

    private static long fingerprint(byte @Nullable [] cell) {
        return cell == null
                ? NULL
                : Hashing.farmHashFingerprint64().hashBytes(cell).asLong();
    }

    private String allHashes() {
        return "(SELECT %s AS h FROM %s) AS hashes".formatted(hash, table);
    }

    /** The rows of a query by their first column, an unsigned number. */
    private <T> Map<Long, T> byNumber(String sql, Session.RowReader<T> reader) {
        Map<Long, T> rows = new HashMap<>();
        stream(sql, row -> rows.put(Long.parseUnsignedLong(row.getString(1)), reader.read(row)));
        return rows;
    }

    private Checksum queryChecksum(String sql) {
        List<Checksum> rows = new ArrayList<>();
        stream(sql, row -> rows.add(readChecksum(row, 1)));
        return rows.get(0);
    }

    private void stream(String sql, Session.RowConsumer consumer) {
        // An expression that outgrows a packet becomes NULL, and would be equal to any other that did.
        for (SqlFailure warning : session.stream(sql, consumer)) {
            if (warning.error() == ServerError.RESULT_TRUNCATED) {
                throw new Unsettled("%s cannot read a value whole: %s".formatted(session.name(), warning.message()));
            }
        }
    }

    /** Reads {@code COUNT(*), SUM(hash)}, from column number {@code first} on. */
    private static Checksum readChecksum(ResultSet row, int first) throws SQLException {
        BigDecimal sum = row.getBigDecimal(first + 1);
        return new Checksum(
                row.getLong(first), sum == null ? 0 : sum.toBigInteger().longValue());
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

    private static <T> String list(Collection<T> items, Function<T, String> sql) {
        return items.stream().map(sql).collect(joining(", "));
    }
}
