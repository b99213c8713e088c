package io.drainer.mysql.checks.facts;

import com.google.common.collect.Iterables;
import io.drainer.mysql.server.SqlText;
import java.util.Collection;
import java.util.List;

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

    /** Grants a privilege on whole databases of the downstream. */
    public static String grants(String privilege, Collection<String> databases, String account) {
        return sql(
                databases.stream()
                        .map(database ->
                                "GRANT %s ON %s.* TO %s".formatted(privilege, SqlText.quote(database), account))
                        .toList(),
                "on the downstream");
    }
}
