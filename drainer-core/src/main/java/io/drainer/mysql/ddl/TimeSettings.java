package io.drainer.mysql.ddl;

import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;

/** What a statement takes from two settings that a downstream may not let us change: the clock, and the defaults of TIMESTAMP. */
public final class TimeSettings {
    public static final String CLOCK = "timestamp";
    public static final String EXPLICIT_DEFAULTS = "explicit_defaults_for_timestamp";

    private TimeSettings() {}

    /** Whether it may fill rows with the time, or schedules an event by it. */
    public static boolean needsClock(Entry.Sql sql) {
        Ddl ddl = DdlReader.read(sql);
        if (ddl instanceof Ddl.Define define) {
            return define.type() == Ddl.ObjectType.EVENT;
        }
        return ddl instanceof Ddl.ChangeTable
                && (SessionUse.of(sql).readsClock() || (!hasExplicitDefaults(sql) && leavesOpen(sql)));
    }

    /** Whether it means something else under the other value of {@link #EXPLICIT_DEFAULTS}, even {@link #withNullsSpeltOut}. */
    public static boolean needsItsDefaults(Entry.Sql sql) {
        return leavesOpen(withNullsSpeltOut(sql));
    }

    /** The statement with NULL or NOT NULL for each TIMESTAMP that says neither. */
    public static Entry.Sql withNullsSpeltOut(Entry.Sql sql) {
        if (!(DdlReader.read(sql) instanceof Ddl.OfTable ddl)) {
            return sql;
        }
        SqlEditor editor = new SqlEditor(sql);
        for (TableClause clause : TableClause.of(sql)) {
            if (clause.leavesTimestampOpen() && !clause.has("NOT", "NULL") && !clause.isGenerated()) {
                boolean inKey = ddl.clauses().primaryKey().stream()
                        .anyMatch(column -> column.equalsIgnoreCase(clause.column()));
                Cursor type = clause.words();
                type.next();
                type.skipParentheses();
                editor.insertAfter(type.previous(), hasExplicitDefaults(sql) && !inKey ? "NULL" : "NOT NULL");
            }
        }
        return editor.result();
    }

    private static boolean hasExplicitDefaults(Entry.Sql sql) {
        return !"0".equals(sql.session().get(EXPLICIT_DEFAULTS));
    }

    private static boolean leavesOpen(Entry.Sql sql) {
        return TableClause.of(sql).stream().anyMatch(TableClause::leavesTimestampOpen);
    }
}
