package io.drainer.mysql.sink.schema;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.server.RawConnection;
import io.drainer.mysql.sink.schema.PlannedChange.Plan;
import io.drainer.spi.SchemaChange;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Plans the DDL that the filters let through, for the connection that applies a node's changes. */
public final class SchemaPlanner {
    private static final TableName CAPITALS = new TableName("A", "A");

    private final RawConnection connection;
    private final String server;
    private final UnaryOperator<TableName> foldCase;
    private final DownstreamCatalog catalog;
    private final LoggedSession session;

    /**
     * @param connection in autocommit mode, with foreign_key_checks off, backslash escapes on and the time zone UTC
     * @param server how messages name the downstream
     * @param foldCase the downstream's case rule
     * @param restoreSession SQL that puts the connection back into the settings that rows are applied under
     */
    public SchemaPlanner(
            RawConnection connection, String server, UnaryOperator<TableName> foldCase, String restoreSession) {
        this.connection = connection;
        this.server = server;
        this.foldCase = foldCase;
        this.catalog = new DownstreamCatalog(connection);
        this.session = new LoggedSession(connection, catalog, restoreSession);
    }

    /**
     * Changes nothing downstream but the connection's default database, and what an interrupted view has {@linkplain
     * OrphanedObjects left open}. It may claim a database's routines.
     */
    public SchemaChange plan(Entry.Sql sql, SchemaChange.Context context) {
        try {
            boolean upstreamFolds = Statements.ignoresCase(sql);
            boolean downstreamFolds = !foldCase.apply(CAPITALS).equals(CAPITALS);
            if (downstreamFolds && !upstreamFolds) {
                return planAmongTwins(sql, context);
            }
            StatementPlanner planner =
                    planner(upstreamFolds && !downstreamFolds ? CaseBlindUpstream.respell(sql, catalog) : sql, context);
            return planner.asChange(server, planner.plan());
        } catch (SQLException e) {
            throw PlannedChange.failure(server, sql, e);
        }
    }

    private SchemaChange planAmongTwins(Entry.Sql sql, SchemaChange.Context context) throws SQLException {
        CaseTwins twins = new CaseTwins(catalog, new SpellingRows(connection, context.node(), foldCase), foldCase, sql);
        Optional<Entry.Sql> remainder = twins.remainder();
        StatementPlanner planner = planner(remainder.orElse(sql), context);
        Plan plan = remainder.isPresent() ? planner.plan() : Plan.NOTHING;
        DdlStep guarded = () -> {
            if (remainder.isPresent()) {
                twins.requireNoTwin();
            }
            plan.step().run();
        };
        return planner.asChange(
                server,
                new Plan(
                        plan.names(),
                        guarded,
                        plan.unrepeatable(),
                        () -> twins.record(plan.names().released())));
    }

    private StatementPlanner planner(Entry.Sql sql, SchemaChange.Context context) {
        return new StatementPlanner(connection, catalog, session, foldCase, context, sql);
    }
}
