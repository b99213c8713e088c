package io.drainer.mysql.ddl;

import io.drainer.model.Entry;
import io.drainer.model.statement.Name;
import java.util.ArrayList;
import java.util.List;

/** Reads the UNION option of a MERGE table. */
public final class MergeMembers {
    private MergeMembers() {}

    /** The tables that a CREATE or ALTER TABLE lists. Unlike a foreign key's parent, they are in the default database. */
    public static List<Name> of(Entry.Sql sql) {
        Cursor in = new Cursor(sql);
        List<Name> members = new ArrayList<>();
        while (in.hasMore()) {
            if (in.accept("UNION", "(") || in.accept("UNION", "=", "(")) {
                while (!in.accept(")")) {
                    members.add(in.name());
                    in.accept(",");
                }
            } else {
                in.next();
            }
        }
        return members;
    }
}
