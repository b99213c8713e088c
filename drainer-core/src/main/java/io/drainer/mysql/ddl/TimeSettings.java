package io.drainer.mysql.ddl;

import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import java.util.Optional;
import java.util.function.Supplier;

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

    /**
     * MySQL 5.7 does not log {@link #EXPLICIT_DEFAULTS} beside an ALTER without the word TIMESTAMP. Had it been off, the table's
     * first TIMESTAMP would have got a default, so one that still lacks it shows that the session had turned it on.
     *
     * @param present gives what SHOW CREATE TABLE prints upstream now
     */
    public static Entry.Sql withDefaultsAsShown(Entry.Sql alter, Supplier<Optional<String>> present) {
        if (hasExplicitDefaults(alter) || Statements.tokens(alter).stream().anyMatch(word -> word.is("TIMESTAMP"))) {
            return alter;
        }
        return present.get()
                .flatMap(printed -> TableClause.of(Statements.printed(printed, "any", "")).stream()
                        .filter(TableClause::declaresTimestamp)
                        .findFirst())
                .filter(TableClause::leavesTimestampOpen)
                .map(untouched -> alter.withSetting(EXPLICIT_DEFAULTS, "1"))
                .orElse(alter);
    }

    private static boolean hasExplicitDefaults(Entry.Sql sql) {
        return !"0".equals(sql.session().get(EXPLICIT_DEFAULTS));
    }

    private static boolean leavesOpen(Entry.Sql sql) {
        return TableClause.of(sql).stream().anyMatch(TableClause::leavesTimestampOpen);
    }
}
