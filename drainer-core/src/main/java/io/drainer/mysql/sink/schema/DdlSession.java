package io.drainer.mysql.sink.schema;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.model.table.CaseRule;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlFailure;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.mysql.server.catalog.Collation;
import io.drainer.mysql.server.catalog.SchemaObjects;
import io.drainer.mysql.server.catalog.TableFacts;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The applying session, as DDL uses it. Between statements it has the settings that rows are applied under, and every
 * question to its catalog expects those.
 *
 * @param restoreSettings SQL that puts those settings back
 */
record DdlSession(Session session, Catalog catalog, CaseRule caseRule, String restoreSettings) {
    /** Runs a statement of the upstream's, under the settings that were logged beside it. */
    void run(Entry.Sql sql) {
        new LoggedSettings(this, sql, DdlReader.read(sql)).run();
    }

    /** Runs a statement of our own. */
    void execute(String sql, Object... parameters) {
        session.execute(sql, parameters);
    }

    TableFacts table(TableName name) {
        return catalog.facts(name);
    }

    SchemaObjects objects() {
        return new SchemaObjects(session);
    }

    TableName fold(TableName name) {
        return caseRule.fold(name);
    }

    /** A database's default, as an SQL clause; empty if it does not exist. This changes the default database. */
    Optional<String> databaseDefault(String database) {
        if (session.has(Trait.MYSQL_PARSER) && !session.has(Trait.DATA_DICTIONARY)) {
            // MySQL 5.7 does not look again at the database that it is in, which another node may have altered or
            // dropped.
            session.execute("USE information_schema");
        }
        return ServerError.unless(ServerError.NO_SUCH_DATABASE, () -> session.execute("USE " + SqlText.quote(database)))
                .flatMap(found -> session.first(
                        "SELECT @@character_set_database, @@collation_database",
                        row -> Collation.clause(row.getString(1), row.getString(2))));
    }

    /** The result of some work on a table or a database; empty if that is missing, or the account may not use it. */
    static <T> Optional<T> ifAvailable(Supplier<T> work) {
        try {
            return Optional.of(work.get());
        } catch (DrainerException e) {
            SqlFailure failure = SqlFailure.orThrow(e);
            if (failure.isDenied() || ServerError.MISSING_TABLE.contains(failure.error())) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /**
     * Runs the step and then, whatever happens, the clean-up. A clean-up that fails drops the connection, whose state
     * is then unknown, and counts as an outage: a fault would tell the caller that the statement did not run.
     */
    void withCleanUp(Runnable step, Runnable cleanUp) {
        try {
            step.run();
        } catch (RuntimeException failure) {
            tryCleanUp(cleanUp).ifPresent(second -> failure.addSuppressed(second.cause()));
            throw failure;
        }
        tryCleanUp(cleanUp).ifPresent(failure -> {
            throw failedAfterwards(failure);
        });
    }

    private Optional<SqlFailure> tryCleanUp(Runnable cleanUp) {
        try {
            cleanUp.run();
            return Optional.empty();
        } catch (RuntimeException e) {
            SqlFailure failure = SqlFailure.orThrow(e);
            session.abort();
            return Optional.of(failure);
        }
    }

    /** The error lies one cause deeper than in a session's own exception, so that nobody takes it for the statement's. */
    OutageException failedAfterwards(SqlFailure failure) {
        return new OutageException(
                "the downstream failed after running DDL: " + failure.describe(), failure.toException(session.name()));
    }
}
