package io.drainer.mysql.ddl;

import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.mysql.server.SqlText;
import java.util.List;
import java.util.Optional;

/** Says in ordinary statements what MariaDB's CREATE OR REPLACE does, so that filters, routes and claims see the drop. */
public final class Replacements {
    /** MariaDB's setting that makes a statement pass over a missing table. */
    public static final String IF_EXISTS = "sql_if_exists";

    private Replacements() {}

    /**
     * A DROP and a CREATE for a database, a table or a sequence, and an ALTER for an index. Any other statement stays as it
     * is: a view or a routine has no content to lose.
     */
    public static List<Entry.Sql> takenApart(Entry.Sql sql) {
        if (!replaces(sql)) {
            return List.of(sql);
        }
        if (DdlReader.read(sql) instanceof Ddl.ChangeTable) {
            Entry.Sql plain = withoutReplace(sql);
            Ddl.ChangeTable create = (Ddl.ChangeTable) DdlReader.read(plain);
            return List.of(droppingIndex("IF EXISTS " + SqlText.quote(indexName(plain)), plain, create));
        }
        return drop(sql)
                .filter(drop -> !(DdlReader.read(drop) instanceof Ddl.Drop dropped)
                        || dropped.type().isTableLike())
                .map(drop -> List.of(drop, withoutReplace(sql)))
                .orElse(List.of(sql));
    }

    public static boolean replaces(Entry.Sql sql) {
        return new Cursor(sql).sees("CREATE", "OR", "REPLACE");
    }

    /** What a CREATE OR REPLACE does first; empty for a view, which every server can replace. */
    public static Optional<Entry.Sql> drop(Entry.Sql sql) {
        Ddl ddl = DdlReader.read(sql);
        String object = null;
        if (ddl instanceof Ddl.Database database) {
            object = "DATABASE IF EXISTS " + SqlText.quote(database.name());
        } else if (ddl instanceof Ddl.CreateTable create) {
            object = "TABLE IF EXISTS " + SqlText.quote(create.table().value());
        } else if (ddl instanceof Ddl.Define define && define.type() != Ddl.ObjectType.VIEW) {
            object = define.type() + " IF EXISTS " + SqlText.quote(define.name().value());
        }
        return Optional.ofNullable(object).map(dropped -> Statements.withText(sql, "DROP " + dropped));
    }

    public static Entry.Sql withoutReplace(Entry.Sql sql) {
        Cursor in = new Cursor(sql);
        return new SqlEditor(sql).replace(List.of(in.peek(1), in.peek(2)), "").result();
    }

    /** The name in a CREATE INDEX. */
    public static String indexName(Entry.Sql create) {
        Cursor in = new Cursor(create);
        in.skipPast("INDEX");
        in.acceptCondition();
        return in.next().unquoted();
    }

    /**
     * An ALTER TABLE that drops an index, and then does what this ALTER or CREATE INDEX does.
     *
     * @param index what follows DROP INDEX
     */
    public static Entry.Sql droppingIndex(String index, Entry.Sql sql, Ddl.ChangeTable change) {
        SqlEditor editor = new SqlEditor(sql);
        String drop = "DROP INDEX " + index + ",";
        Cursor in = Cursor.from(sql, change.table().last().end());
        if (change.change() != Ddl.Change.CREATE_INDEX) {
            in.skipWait();
            return editor.insertAfter(in.previous(), drop).result();
        }
        Cursor head = new Cursor(sql);
        editor.replace(
                List.of(head.next()),
                "ALTER TABLE " + SqlText.quote(change.table().value()) + " " + drop + " ADD");
        head.skipPast("ON");
        editor.replace(List.of(head.previous()), "").replace(change.table().tokens(), "");
        in.skipParentheses();
        int columnsEnd = in.previous().end();
        in.skipWait();
        editor.replace(columnsEnd, in.previous().end(), "");
        while (!in.atEnd()) {
            if (in.peek(0).isAny("ALGORITHM", "LOCK")) {
                editor.insertAfter(in.previous(), ",");
            }
            in.term();
        }
        return editor.result();
    }

    /** Puts {@link #IF_EXISTS} into the text. Of the statements that it lets pass, only a RENAME is logged without those words. */
    public static Entry.Sql withConditionSpeltOut(Entry.Sql sql) {
        if (!sql.session().containsKey(IF_EXISTS)) {
            return sql;
        }
        Entry.Sql plain = Statements.without(sql, IF_EXISTS);
        return DdlReader.read(sql) instanceof Ddl.Rename rename && !rename.conditional()
                ? new SqlEditor(plain)
                        .insertAfter(new Cursor(sql).peek(1), "IF EXISTS")
                        .result()
                : plain;
    }
}
