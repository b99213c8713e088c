package io.drainer.engine.verify.rows;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.drainer.checkpoint.TableName;
import io.drainer.mysql.server.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * The keys after one and up to another, in the order of the key's own collations. Each bound is a list of SQL literals,
 * and an empty one is no bound. Ranges that meet cover every row once, even if a literal is not exact.
 */
record KeyRange(List<ComparedColumn> key, List<String> after, List<String> through) {
    boolean isLast() {
        return through.isEmpty();
    }

    /** The condition, spelt out column by column, since MySQL uses no index to compare rows as wholes. */
    String sql() {
        return compare(after, ">", ">") + " AND " + compare(through, "<", "<=");
    }

    private String compare(List<String> bound, String operator, String lastOperator) {
        StringJoiner alternatives = new StringJoiner(" OR ", "(", ")").setEmptyValue("TRUE");
        StringBuilder equalSoFar = new StringBuilder();
        for (int part = 0; part < bound.size(); part++) {
            String column = key.get(part).reference();
            alternatives.add("%s%s %s %s"
                    .formatted(
                            equalSoFar, column, part == bound.size() - 1 ? lastOperator : operator, bound.get(part)));
            equalSoFar.append(column).append(" = ").append(bound.get(part)).append(" AND ");
        }
        return alternatives.toString();
    }

    /** This range up to the row with that number in the table, or all of it if it holds fewer. */
    KeyRange firstRows(VerifiedServer server, TableName table, long rows) {
        List<String> bound = new ArrayList<>();
        // The literals are made outside, so that they are not made for each row that is passed over.
        String names = key.stream().map(ComparedColumn::reference).collect(joining(", "));
        server.forEach(
                "SELECT %1$s FROM (SELECT %2$s FROM %3$s AS t WHERE %4$s ORDER BY %2$s LIMIT %5$s, 1) AS t"
                        .formatted(
                                key.stream().map(KeyRange::literalSql).collect(joining(", ")),
                                names,
                                SqlText.quote(table),
                                sql(),
                                rows - 1),
                row -> {
                    for (int part = 1; part <= key.size(); part++) {
                        bound.add(row.getString(part));
                    }
                });
        return bound.isEmpty() ? this : new KeyRange(key, after, bound);
    }

    private static String literalSql(ComparedColumn column) {
        String value = column.reference();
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
}
