package io.drainer.mysql.ddl;

import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;

/** Reads the ON DELETE and ON UPDATE clauses of the foreign keys that a statement adds. */
public final class ForeignKeyActions {
    private ForeignKeyActions() {}

    /** Whether any of them changes the child's rows. */
    public static boolean cascade(Entry.Sql sql) {
        Ddl ddl = DdlReader.read(sql);
        if (!(ddl instanceof Ddl.CreateTable || ddl instanceof Ddl.ChangeTable)) {
            return false;
        }
        Cursor in = new Cursor(sql);
        while (!in.atEnd()) {
            if (!in.accept("ON")) {
                in.next();
            } else if (in.acceptAny("DELETE", "UPDATE") && (in.sees("CASCADE") || in.sees("SET", "NULL"))) {
                return true;
            }
        }
        return false;
    }
}
