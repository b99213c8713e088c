package io.drainer.mysql.checks.facts;

import com.google.common.collect.Iterables;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/** The fixes that checks share. */
public final class Fixes {
    private static final int MAX_STATEMENTS = 100;

    private Fixes() {}

    /** A fix that can be pasted into a client as it stands, since the note is a comment. */
    public static String sql(String statement, String note) {
        return sql(List.of(statement), note);
    }

    public static String sql(Collection<String> statements, String note) {
        String more = statements.size() > MAX_STATEMENTS
                ? "; check again for %d more".formatted(statements.size() - MAX_STATEMENTS)
                : "";
        return String.join("; ", Iterables.limit(statements, MAX_STATEMENTS)) + "; -- " + note + more;
    }

    /** One statement for each of the things. */
    public static <T> String forEach(Collection<T> things, Function<T, String> statement, String note) {
        return sql(things.stream().map(statement).toList(), note);
    }
}
