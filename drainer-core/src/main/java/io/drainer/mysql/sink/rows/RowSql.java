package io.drainer.mysql.sink.rows;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.model.Row;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.json.JsonSql;
import io.drainer.mysql.json.PatchedText;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How the values of one changed row read in the statements on it, and the conditions that find it. */
final class RowSql {
    /** In an oversized row, a value of this size is sent ahead of its statement. */
    private static final int STAGED_BYTES = 1024;

    /** Whether it is for a {@link ProvedWrite}, and so must mean the same whatever the session's time zone is. */
    final boolean proved;

    private final Script script;
    private final Target table;
    private final Row before;
    private final boolean oversized;
    /** The user variables that hold its values. */
    private final Map<Value, String> staged = new HashMap<>();

    private int variables;

    RowSql(Script script, Target table, Row before, Row after, boolean proved) {
        this.script = script;
        this.table = table;
        this.before = before;
        this.oversized = script.isOversized(before) || script.isOversized(after);
        this.proved = proved;
    }

    /** Appends the WHERE that finds the row. */
    @CanIgnoreReturnValue
    SqlText appendWhere(SqlText sql, Row row) {
        return appendCondition(sql.append(" WHERE "), row, List.of(), List.of());
    }

    /**
     * Appends a condition that finds the row: by its key, or else by all of its values.
     *
     * @param orNull columns that may also hold NULL
     * @param ignored columns that may hold anything
     */
    @CanIgnoreReturnValue
    SqlText appendCondition(SqlText sql, Row row, List<TargetColumn> orNull, List<TargetColumn> ignored) {
        boolean keyed = table.hasIdentity(row);
        List<TargetColumn> columns = keyed
                ? table.identity
                : Stream.concat(table.writable.stream(), table.computed.dependent().stream())
                        .filter(column -> row.has(column.place))
                        .toList();
        if (columns.isEmpty()) {
            throw new DrainerException(
                    ErrorCode.TABLE_MISMATCH,
                    "the upstream's rows of %s hold no column to find them by downstream".formatted(table.name),
                    "give both sides the same primary key");
        }
        return table.appendSearch(
                sql,
                () -> sql.appendEach(columns, " AND ", column -> {
                    Value value = row.get(column.place);
                    Runnable operand = () -> appendValue(sql, column, value);
                    if (keyed) {
                        column.conditions.appendEqual(sql, value, operand);
                    } else if (ignored.contains(column)) {
                        sql.append("TRUE");
                    } else if (orNull.contains(column)) {
                        column.conditions.appendIdentical(
                                sql.append("(" + column.quotedName + " IS NULL OR "), value, operand);
                        sql.append(')');
                    } else {
                        column.conditions.appendIdentical(sql, value, operand);
                    }
                }));
    }

    /**
     * Appends the end of an UPDATE or a DELETE, which takes exactly one of the rows that are alike. A partial image gets no
     * limit: it must find one row at most, or it is not a key here.
     *
     * @param assigned the columns that the statement sets
     */
    @CanIgnoreReturnValue
    SqlText appendChoice(SqlText sql, Row row, List<TargetColumn> orNull, List<TargetColumn> assigned) {
        if (takesFastPath(row, assigned)) {
            return sql.append(" WHERE ").appendEach(table.identity, " AND ", column -> {
                column.appendValue(sql.append(column.quotedName).append('='), row.get(column.place));
            });
        }
        appendCondition(sql.append(" WHERE "), row, orNull, List.of());
        if (table.hasIdentity(row) || !table.isWhole(row)) {
            return sql;
        }
        List<SqlText> order = new ArrayList<>();
        orNull.forEach(column -> order.add(SqlText.of(column.quotedName + " IS NULL")));
        for (TargetColumn column : table.writable) {
            // Documents that compare and print alike can still differ in their inner types. TiDB keeps none,
            // and MySQL 5.7 cannot list them.
            if (row.get(column.place) instanceof Value.Json json
                    && script.dialect.has(Trait.JSON_INNER_TYPES)
                    && script.dialect.has(Trait.JSON_TABLE)) {
                SqlText differs = new SqlText();
                JsonSql.appendInnerTypes(differs, () -> differs.append(table.quotedName + "." + column.quotedName));
                JsonSql.appendInnerTypes(differs.append("<>"), () -> appendValue(differs, column, json));
                order.add(differs);
            } else if (column.holdsPrintedJson() && row.get(column.place) instanceof Value.Bytes text) {
                SqlText differs = SqlText.of("NOT ");
                column.conditions.appendSameBytes(differs, () -> appendValue(differs, column, text));
                order.add(differs);
            }
        }
        return sql.append(order.isEmpty() ? "" : " ORDER BY ")
                .appendEach(order, ",", sql::append)
                .append(" LIMIT 1");
    }

    /** TiDB plans and locks the statements of a packet together, if each has {@code =} and bare literals for its key. */
    private boolean takesFastPath(Row row, List<TargetColumn> assigned) {
        return !script.dialect.has(Trait.NULL_SAFE_LOOKUPS)
                && !proved
                && !oversized
                && table.hasListableKey
                && table.findsInBulk(row)
                && assigned.stream().allMatch(column -> column.fitsPointUpdate);
    }

    void appendValue(SqlText sql, TargetColumn column, Value value) {
        if (oversized && value instanceof Value.Bytes data && data.bytes().length >= STAGED_BYTES) {
            sql.append(column.fromVariable(stage(column.forVariable(data))));
        } else if (oversized && value instanceof Value.Json json) {
            JsonSql.append(sql, json, script.dialect.flavour(), text -> appendJsonString(sql, text));
        } else if (value instanceof Value.JsonPatch patch && column.holdsPrintedJson()) {
            sql.append(stagePatched(column, patch));
        } else if (proved && column.isInstant(value)) {
            column.appendValue(sql.append("CONVERT_TZ("), value);
            sql.append(",'+00:00',@@time_zone)");
        } else {
            column.appendValue(sql, value);
        }
    }

    private void appendJsonString(SqlText sql, byte[] text) {
        if (text.length >= STAGED_BYTES) {
            sql.append("CONVERT(" + stage(new Value.Bytes(text)) + " USING utf8mb4)");
        } else {
            sql.append("_utf8mb4").appendQuoted(text);
        }
    }

    /** Sends a value in pieces into a user variable, so that the packet limit applies to the value and not to its SQL. */
    private String stage(Value.Bytes value) {
        String known = staged.get(value);
        if (known != null) {
            return known;
        }
        String variable = "@value" + variables++;
        staged.put(value, variable);
        assignments(variable, value.bytes()).forEach(script::add);
        return variable;
    }

    /** Reads the document that the row holds when its turn comes, and puts the edited one into a user variable. */
    private String stagePatched(TargetColumn column, Value.JsonPatch patch) {
        String variable = "@value" + variables++;
        SqlText query = SqlText.of("SELECT CAST(" + column.quotedName + " AS BINARY) FROM " + table.quotedName);
        appendWhere(query, before).append(" LIMIT 1 FOR UPDATE");
        script.add(query, session -> {
            // A missing row is for the update to report.
            for (Optional<byte[]> document : session.list(query, row -> Optional.ofNullable(row.getBytes(1)))) {
                assignments(variable, patched(column, document.orElse(null), patch))
                        .forEach(session::execute);
            }
        });
        return variable;
    }

    private byte[] patched(TargetColumn column, byte @Nullable [] document, Value.JsonPatch patch) {
        try {
            return PatchedText.of(document, patch).bytes();
        } catch (DrainerException e) {
            throw table.about(column, e);
        }
    }

    private List<SqlText> assignments(String variable, byte[] bytes) {
        if (bytes.length > script.dialect.maxPacket()) {
            // CONCAT would give NULL, with only a warning.
            throw script.tooLarge(bytes.length, table);
        }
        List<SqlText> statements = new ArrayList<>();
        int piece = Math.min(script.dialect.maxPacket() / 4, 4 << 20);
        for (int start = 0; start < bytes.length; start += piece) {
            statements.add(SqlText.of("SET " + variable + "=CONCAT(" + (start == 0 ? "" : variable + ",") + "_binary")
                    .appendQuoted(Arrays.copyOfRange(bytes, start, Math.min(bytes.length, start + piece)))
                    .append(')'));
        }
        return statements;
    }

    /** Frees the values that were sent ahead. To be called once the last statement on the row has been added. */
    void unstage() {
        if (variables > 0) {
            script.add(SqlText.of(IntStream.range(0, variables)
                    .mapToObj(number -> "@value" + number + "=NULL")
                    .collect(joining(",", "SET ", ""))));
        }
    }
}
