package io.drainer.engine.verify.definition;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.model.table.Engine;
import io.drainer.mysql.server.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A table or view as lines of text, which are the same on a correct replica.
 *
 * @param columns in their order; none for a view
 * @param rest keys, constraints, options and partitions, whose order depends on the table's history
 */
public record Definition(boolean isView, List<String> columns, Set<String> rest) {
    private static final int NO_SUCH_TABLE = 1146;
    private static final int NO_SUCH_DATABASE = 1049;
    private static final int MERGE_LACKS_MEMBER = 1168;

    private static final Pattern ENGINE = Pattern.compile("ENGINE=(\\w+)");
    private static final Pattern PASSWORD = Pattern.compile("(?<=CONNECTION='mysql://)([^:@']*):[^']*@");

    /**
     * Empty if there is none. An account that may not see the name is refused, whether or not it exists.
     *
     * @param names gives the downstream's names for those that the definition holds
     * @param alike whether the two sides have the same version and are meant to have the same tables
     */
    public static Optional<Definition> read(Connection connection, TableName name, Renaming names, boolean alike)
            throws SQLException {
        boolean isView = Queries.text(
                        connection,
                        "SELECT table_type FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
                        name.schema(),
                        name.table())
                .equals(Optional.of("VIEW"));
        try {
            return Optional.of(
                    isView
                            ? ViewText.read(connection, name, names, alike)
                            : TableText.read(connection, name, names, alike));
        } catch (SQLException e) {
            return switch (e.getErrorCode()) {
                case NO_SUCH_TABLE, NO_SUCH_DATABASE -> Optional.empty();
                case MERGE_LACKS_MEMBER ->
                    Optional.of(new Definition(
                            false, List.of(), Set.of("ENGINE=MRG_MyISAM with a member that cannot be opened")));
                default -> throw e;
            };
        }
    }

    public boolean holdsRows() {
        return !isView
                && rest.stream()
                        .map(ENGINE::matcher)
                        .filter(Matcher::lookingAt)
                        .allMatch(engine -> Engine.named(engine.group(1)).holdsRows());
    }

    /** This is the upstream's. Each difference is a phrase. */
    public List<String> differencesFrom(Definition downstream) {
        if (isView != downstream.isView) {
            return List.of(
                    isView ? "a view upstream, and a table downstream" : "a table upstream, and a view downstream");
        }
        List<String> differences = new ArrayList<>();
        Sets.difference(lines(), downstream.lines()).forEach(line -> differences.add("only upstream: " + line));
        Sets.difference(downstream.lines(), lines()).forEach(line -> differences.add("only downstream: " + line));
        if (differences.isEmpty() && !columns.equals(downstream.columns)) {
            differences.add("the columns are in another order");
        }
        differences.replaceAll(line -> PASSWORD.matcher(line).replaceAll("$1:***@"));
        return differences;
    }

    private Set<String> lines() {
        return ImmutableSet.<String>builder().addAll(columns).addAll(rest).build();
    }
}
