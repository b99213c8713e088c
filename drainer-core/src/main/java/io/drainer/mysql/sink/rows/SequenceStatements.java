package io.drainer.mysql.sink.rows;

import static com.google.common.collect.MoreCollectors.onlyElement;
import static java.util.Comparator.comparing;

import com.google.common.collect.ImmutableSet;
import com.google.common.primitives.UnsignedLong;
import io.drainer.model.Row;
import io.drainer.model.Value;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.sink.plan.WriteStep;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * Moves a sequence of MariaDB on. The server logs each refill of its cache as an insert that takes the place of its one row.
 *
 * <p>It logs that when the statement ends, so a slow statement's row can follow a row with a later number. A sequence that went
 * back to it would give out numbers a second time after a cut-over. So a row is written only if it is further on than the
 * downstream's, or defines the sequence otherwise. That also makes it harmless to write a row again after a rollback, which
 * does not undo it.
 */
final class SequenceStatements {
    private final Script script;
    private final Target table;
    private final TargetColumn next;
    private final TargetColumn cycle;
    /** The limits, the increment and the like, which a minimal image leaves out. */
    private final List<TargetColumn> options;

    SequenceStatements(Script script, Target table) {
        this.script = script;
        this.table = table;
        this.next = column(table, "next_not_cached_value");
        this.cycle = column(table, "cycle_count");
        this.options = TargetColumn.select(
                table.writable, column -> !List.of(next, cycle).contains(column));
    }

    private static TargetColumn column(Target table, String name) {
        return table.writable.stream()
                .filter(column -> column.name().equals(name))
                .collect(onlyElement());
    }

    void advance(List<WriteStep> inserts) {
        List<Row> alike = new ArrayList<>();
        for (WriteStep insert : inserts) {
            if (!alike.isEmpty() && !haveSameOptions(alike.get(0), insert.after())) {
                writeFurthest(alike);
                alike.clear();
            }
            alike.add(insert.after());
        }
        writeFurthest(alike);
    }

    private boolean haveSameOptions(Row one, Row other) {
        return options.stream().allMatch(column -> one.get(column.place).equals(other.get(column.place)));
    }

    /** Only the downstream is sure to know whether the sequence counts up or down, so it is offered both ends of the last cycle. */
    private void writeFurthest(List<Row> rows) {
        Comparator<Row> byCycle = comparing(row -> number(row, cycle));
        Comparator<Row> byNext = comparing(row -> number(row, next));
        ImmutableSet.of(
                        Collections.max(rows, byCycle.thenComparing(byNext.reversed())),
                        Collections.max(rows, byCycle.thenComparing(byNext)))
                .forEach(this::writeIfFurther);
    }

    private static BigInteger number(Row row, TargetColumn column) {
        Value value = row.get(column.place);
        return value instanceof Value.Unsigned unsigned
                ? UnsignedLong.fromLongBits(unsigned.bits()).bigIntegerValue()
                : BigInteger.valueOf(((Value.Signed) value).value());
    }

    private void writeIfFurther(Row row) {
        SqlText sql = SqlText.of("INSERT INTO " + table.quotedName + Target.names(table.writable) + "SELECT ");
        sql.appendEach(table.writable, ",", column -> sql.append(loggedOrKept(row, column)));
        sql.append(" FROM %1$s WHERE IF(cycle_count<>%2$s,cycle_count<%2$s,IF(increment<0,%3$s>%4$s,%3$s<%4$s))"
                .formatted(table.quotedName, number(row, cycle), next.quotedName, number(row, next)));
        options.forEach(column -> sql.append(" OR " + column.quotedName + "<>" + loggedOrKept(row, column)));
        script.add(sql, Script.ANY_COUNT, table, row);
    }

    private static String loggedOrKept(Row row, TargetColumn column) {
        return row.has(column.place) ? number(row, column).toString() : column.quotedName;
    }
}
