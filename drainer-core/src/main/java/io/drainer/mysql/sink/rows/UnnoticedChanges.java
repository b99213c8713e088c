package io.drainer.mysql.sink.rows;

import static io.drainer.mysql.sink.rows.TargetColumn.select;

import io.drainer.model.ColumnType;
import io.drainer.model.Row;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.json.JsonLikeness;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.sink.plan.WriteStep;
import java.util.List;

/**
 * Changes that TiDB would count as done, and not write. It writes a row, and each of its index entries, only if a value there
 * compares unequal to the old one. It compares an ENUM or a SET by its text, and so misses a change between 0 and a {@link
 * BlankMember}. In JSON it takes an integer and a double for equal if they are within 1E-8, as 3 and 2.9999999999999996 are.
 *
 * <p>A statement before the update finds just such a row, and gives it a third value, which the update then changes. Where the
 * update needs the old value, to find the row or to patch it, the node stops instead.
 */
record UnnoticedChanges(Script script, Target table) {
    void forestall(WriteStep step) {
        Row before = step.before();
        Row after = step.after();
        List<TargetColumn> changed = select(table.writable, column -> WriteStep.isChanged(column.place, before, after));
        changed.forEach(column -> forestallBlank(column, before, after));
        forestallJson(changed, before, after);
    }

    private void forestallBlank(TargetColumn column, Row before, Row after) {
        BlankMember blank = column.blank;
        Value old = before.get(column.place);
        Value twin =
                blank == null ? null : blank.twinOf(after.get(column.place)).orElse(null);
        if (blank == null || twin == null || !(old == Value.ABSENT || old.equals(twin))) {
            return;
        }
        Value third = isFoundAgain(before) && !affectsOtherRows(column) ? blank.other() : null;
        RowSql text = new RowSql(script, table, before, before, false);
        SqlText sql = startUpdate().append(column.quotedName + "=");
        if (third == null) {
            sql.append(column.quotedName);
        } else {
            column.appendValue(sql, third);
        }
        text.appendWhere(sql, before).append(" AND " + column.quotedName + "+0=");
        column.appendValue(sql, twin);
        add(sql, third != null, text, before);
    }

    private void forestallJson(List<TargetColumn> changed, Row before, Row after) {
        List<TargetColumn> documents = select(
                changed,
                column -> column.definition.type() == ColumnType.JSON && after.get(column.place) != Value.NULL);
        if (documents.isEmpty()
                || !changed.stream()
                        .allMatch(column -> mayCompareEqual(before.get(column.place), after.get(column.place)))) {
            return;
        }
        RowSql text = new RowSql(script, table, before, after, false);
        SqlText sql = startUpdate();
        sql.appendEach(
                documents, ",", column -> sql.append(column.quotedName + "=JSON_ARRAY(" + column.quotedName + ")"));
        text.appendWhere(sql, before);
        for (TargetColumn column : changed) {
            Value value = after.get(column.place);
            column.conditions.appendEqual(sql.append(" AND "), value, () -> text.appendValue(sql, column, value));
        }
        sql.append(" AND (").appendEach(documents, " OR ", column -> {
            text.appendValue(
                    sql.append("CAST(" + column.quotedName + " AS BINARY)<>CAST("), column, after.get(column.place));
            sql.append(" AS BINARY)");
        });
        boolean mends = isFoundAgain(before)
                && documents.stream().noneMatch(column -> after.get(column.place) instanceof Value.JsonPatch);
        add(sql.append(')'), mends, text, before);
    }

    /** Up to the next assignment. The columns that would move by themselves are held still. */
    private SqlText startUpdate() {
        SqlText sql = SqlText.of("UPDATE " + table.quotedName + " SET ");
        select(table.writable, column -> column.definition.autoUpdated())
                .forEach(column -> sql.append(column.quotedName + "=" + column.quotedName + ","));
        return sql;
    }

    /** Unless the statement {@code mends} the row, it only looks for it, and must find none. */
    private void add(SqlText sql, boolean mends, RowSql text, Row before) {
        script.add(sql, mends ? Script.ANY_COUNT : 0, table, before, Script.Failure.UNNOTICED);
        text.unstage();
    }

    /** A generated key could move with the third value. */
    private boolean isFoundAgain(Row row) {
        return table.hasIdentity(row) && table.identity.stream().noneMatch(column -> column.definition.generated());
    }

    /** Whether a third value could collide in a unique key, or cascade. */
    private boolean affectsOtherRows(TargetColumn column) {
        return table.identity.contains(column)
                || table.keys.others().stream().anyMatch(key -> key.columns().contains(column.place))
                || table.keys.links().cascadesOnUpdate().contains(column.place);
    }

    private static boolean mayCompareEqual(Value old, Value next) {
        return old == Value.ABSENT
                || next instanceof Value.JsonPatch
                || (old instanceof Value.Json first
                        && next instanceof Value.Json second
                        && JsonLikeness.mayCompareEqual(first, second));
    }

    static DrainerException refusal(String row) {
        return new DrainerException(
                ErrorCode.UNSUPPORTED_CHANGE,
                "TiDB would not write an update of %s, which changes a number in JSON by very little, or an ENUM or a SET between 0 and the member ''"
                        .formatted(row),
                "pass over the transaction with 'drainer skip', and use 'drainer recopy' for its tables");
    }
}
