package io.drainer.mysql.ddl;

import io.drainer.model.Entry;
import java.util.Optional;

/** Finds the statements that a server accepts twice, and that then do harm. The others either fail or change nothing. */
public final class SecondRun {
    private static final String[] KEY_WORDS = {"UNIQUE", "FULLTEXT", "SPATIAL", "INDEX", "KEY", "CHECK"};

    private SecondRun() {}

    /** What a second run could do, as a clause. */
    public static Optional<String> harm(Entry.Sql sql) {
        return DdlReader.read(sql).harmOfSecondRun();
    }

    static Optional<String> harmOfClauses(Entry.Sql sql) {
        Cursor in = new Cursor(sql);
        while (in.hasMore()) {
            if (in.sees("COALESCE", "PARTITION") || in.sees("ADD", "PARTITION", "PARTITIONS")) {
                return Optional.of("change the number of partitions again");
            }
            if (addsUnnamed(in)) {
                return Optional.of("add a copy of an unnamed index or constraint");
            }
        }
        return Optional.empty();
    }

    /** Reads at least one token. */
    private static boolean addsUnnamed(Cursor in) {
        if (in.acceptAny("MODIFY", "CHANGE")) {
            while (in.hasMore() && !(in.depth() == 0 && in.sees(","))) {
                if (in.sees("UNIQUE") || in.sees("CHECK")) {
                    return true;
                }
                in.next();
            }
            return false;
        }
        if (!in.keyword(in.next()).equals("ADD")) {
            return false;
        }
        in.accept("(");
        in.accept("CONSTRAINT");
        if (in.sees("FOREIGN")) {
            return true;
        }
        boolean isKey = in.acceptAny(KEY_WORDS);
        in.skipAll(KEY_WORDS);
        return isKey && (in.sees("(") || in.sees("USING"));
    }
}
