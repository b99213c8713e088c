package io.drainer.mysql.sink.schema;

import com.google.common.base.Throwables;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.server.SqlFailures;
import io.drainer.spi.SchemaChange;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A plan, which {@link StatementPlanner} fills in. It turns the errors of its steps into outages and faults. */
final class PlannedChange implements SchemaChange {
    /** The errors for a table, a foreign key's parent or a function that is not there. */
    private static final Set<Integer> MISSING = Set.of(1049, 1146, 1305, 1824);

    /** The errors for a function that a server with a binlog does not trust. */
    private static final Set<Integer> UNTRUSTED_FUNCTION = Set.of(1418, 1419);

    /** The errors for a lock that was not granted: a timeout and a deadlock. */
    private static final Set<Integer> LOCKED = Set.of(1205, 1213);

    private static final int UNKNOWN_TIME_ZONE = 1298;
    private static final int INDEXED_COLUMN_TOO_LONG = 1709;

    /**
     * @param released the written names that no longer exist afterwards
     */
    record Names(Set<TableName> written, Set<TableName> referenced, Set<TableName> released) {
        static final Names NONE = new Names(Set.of(), Set.of(), Set.of());
    }

    /** A question to the downstream that makes sense only before the statement has run. */
    interface Doubt {
        Optional<String> reason() throws SQLException;
    }

    /**
     * @param unrepeatable see {@link SchemaChange#whyUnrepeatable}
     * @param epilogue follows the statement, whether that has run now or before a crash
     */
    record Plan(Names names, DdlStep step, Doubt unrepeatable, DdlStep epilogue) {
        static final Plan NOTHING = new Plan(Names.NONE, () -> {});

        Plan(Names names, DdlStep step) {
            this(names, step, Optional::empty, () -> {});
        }
    }

    private final String server;
    private final Entry.Sql sql;
    private final Plan plan;
    private final Evidence evidence;
    private final Map<String, String> databaseDefaults;
    private boolean hasRun;
    private boolean turnedAway;

    PlannedChange(String server, Entry.Sql sql, Plan plan, Evidence evidence, Map<String, String> databaseDefaults) {
        this.server = server;
        this.sql = sql;
        this.plan = plan;
        this.evidence = evidence;
        this.databaseDefaults = databaseDefaults;
    }

    @Override
    public Set<TableName> written() {
        return plan.names().written();
    }

    @Override
    public Set<TableName> referenced() {
        return plan.names().referenced();
    }

    @Override
    public String evidence() {
        try {
            return evidence.digest();
        } catch (SQLException e) {
            throw failure(server, sql, e);
        }
    }

    @Override
    public boolean hasRunSince(String earlier) {
        try {
            return evidence.differsFrom(earlier);
        } catch (SQLException e) {
            throw failure(server, sql, e);
        }
    }

    @Override
    public Optional<String> whyUnrepeatable() {
        try {
            return plan.unrepeatable().reason().map(what -> "the statement " + Statements.excerpt(sql) + " " + what);
        } catch (SQLException e) {
            throw failure(server, sql, e);
        }
    }

    @Override
    public void run() {
        try {
            plan.step().run();
            hasRun = true;
            plan.epilogue().run();
        } catch (SQLException e) {
            turnedAway = !hasRun && LOCKED.contains(e.getErrorCode());
            throw failure(server, sql, e);
        }
    }

    @Override
    public boolean wasTurnedAway() {
        return turnedAway;
    }

    @Override
    public Set<TableName> finish() {
        try {
            if (!hasRun) {
                plan.epilogue().run();
            }
            return plan.names().released();
        } catch (SQLException e) {
            throw failure(server, sql, e);
        }
    }

    @Override
    public Map<String, String> databaseDefaults() {
        return databaseDefaults;
    }

    static RuntimeException failure(String server, Entry.Sql sql, SQLException cause) {
        if (Throwables.getRootCause(cause) instanceof OutOfMemoryError) {
            // The driver wraps it as if the server had answered.
            return new IllegalStateException("no room for the statement " + Statements.excerpt(sql), cause);
        }
        if (LOCKED.contains(cause.getErrorCode())) {
            return new OutageException(
                    "the statement %s waits for a lock that another session of %s holds, such as an open transaction that has read the table (%s)"
                            .formatted(Statements.excerpt(sql), server, SqlFailures.describe(cause)),
                    cause);
        }
        RuntimeException translated = SqlFailures.translate(server, cause);
        if (!(translated instanceof DrainerException fault)) {
            return translated;
        }
        return new DrainerException(
                fault.code(),
                "%s, for the statement %s".formatted(fault.problem(), Statements.excerpt(sql)),
                remedy(cause.getErrorCode(), fault.remedy())
                        + "; or make the change on the downstream by hand and pass over it with `drainer skip`",
                cause);
    }

    private static String remedy(int error, String general) {
        if (MISSING.contains(error)) {
            return "create the missing object on the downstream, or filter out what depends on it, and start again";
        }
        if (UNTRUSTED_FUNCTION.contains(error)) {
            return "set log_bin_trust_function_creators=ON on the downstream, and start again";
        }
        if (error == INDEXED_COLUMN_TOO_LONG) {
            return "give the downstream the upstream's innodb_default_row_format, and start again";
        }
        return error == UNKNOWN_TIME_ZONE
                ? "load the downstream's time zone tables with mysql_tzinfo_to_sql, and start again"
                : general;
    }
}
