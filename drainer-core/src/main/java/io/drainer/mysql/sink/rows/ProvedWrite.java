package io.drainer.mysql.sink.rows;

import static java.util.Objects.requireNonNullElse;

import io.drainer.model.Row;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.table.Engine;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlFailure;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A change of one row, under settings that have to be found by trying.
 *
 * <p>SQL cannot set a generated column, nor one that a minimal image leaves out, nor switch a CHECK off. So the downstream
 * computes them as the upstream did. That may have taken a lenient sql_mode, which cuts a value to fit or makes one up, or a
 * certain time zone or locale. None of that is logged. So this tries them, and keeps the row only if it holds exactly the
 * logged values.
 */
final class ProvedWrite {

    /** The errors that other settings can avoid. */
    private static final Set<ServerError> ERRORS_OF_SETTINGS = Set.of(
            ServerError.NULL_REFUSED,
            ServerError.NO_DEFAULT,
            ServerError.BAD_VALUE,
            ServerError.WRONG_PARTITION,
            ServerError.CHECK_VIOLATED);

    /**
     * The statement in its forms.
     *
     * @param ignoring with IGNORE, the only way to store a NOT NULL column whose expression gives NULL; null for a delete
     * @param recomputing makes the server compute the written row's columns again, where a write cannot be taken back
     * @param precondition a query that gives 0 under settings that the statement must not run under
     */
    record Forms(
            SqlText plain,
            @Nullable SqlText ignoring,
            @Nullable SqlText recomputing,
            @Nullable SqlText precondition,
            @Nullable Proof proof) {}

    /**
     * A query that counts the rows that are as this one should be.
     *
     * @param mustGrow whether such rows may be there already, as in a keyless table
     */
    record Proof(SqlText query, boolean mustGrow) {}

    final Target table;
    final Forms statements;

    private final List<Row> images;
    private final boolean lenient;

    private final @Nullable Proof proof;

    private long matchedBefore;
    private boolean changedRow;
    private @Nullable DrainerException refusal;
    /** The count of a write whose values were wrong, and which could not be rolled back. */
    private OptionalLong written = OptionalLong.empty();

    /**
     * @param images the row as it is to be, and then as it was
     * @param lenient whether it has a value that {@linkplain TargetColumn#defeatsStrictMode defeats strict mode}
     */
    ProvedWrite(Target table, List<Row> images, Forms statements, boolean lenient) {
        this.table = table;
        this.statements = statements;
        this.images = images;
        this.lenient = lenient;

        this.proof = table.engine == Engine.BLACKHOLE ? null : statements.proof();
    }

    /** Returns how many rows the statement matched, or nothing if no settings make the row come out right. */
    OptionalLong run(Session session, RowDialect dialect) {
        // An earlier run may have been rolled back.
        refusal = null;
        written = OptionalLong.empty();
        boolean ownSettingsFirst = !lenient && !table.computed.readsSession();
        if (ownSettingsFirst && (proof == null || table.computed.compared().isEmpty())) {
            try {
                long count = session.execute(statements.plain())[0];
                table.settings.ownSettingsServed();
                return OptionalLong.of(count);
            } catch (DrainerException e) {
                refused(e);
                table.settings.ownSettingsFailed();
                ownSettingsFirst = false;
            }
        }
        boolean provable = proof == null || proof.query().length() < dialect.maxPacket() - 16;
        OptionalLong count = provable ? search(session, dialect, ownSettingsFirst) : OptionalLong.empty();
        if (count.isEmpty() && refusal != null && written.isEmpty()) {
            throw refusal;
        }
        return count;
    }

    /** After a failure: whether a table without rollback may have changed all the same. */
    boolean leftTrace() {
        return changedRow && !table.transactional;
    }

    private OptionalLong search(Session session, RowDialect dialect, boolean ownSettingsFirst) {
        matchedBefore = proof != null && proof.mustGrow() ? Script.count(session, proof.query()) : 0;
        if (ownSettingsFirst) {
            OptionalLong count = attempt(session, dialect, statements.plain(), false);
            if (count.isPresent()) {
                table.settings.ownSettingsServed();
                return count;
            }
            table.settings.ownSettingsFailed();
        }
        List<Instant> instants = instants();
        for (Map<String, String> guess : table.settings.guesses(instants)) {
            // Some builds of MySQL 5.7 lack some ciphers. A SET that fails changes nothing.
            if (ServerError.unless(ServerError.WRONG_SETTING, () -> session.execute(WriterSettings.set(guess)))
                    .isEmpty()) {
                continue;
            }
            OptionalLong count = OptionalLong.empty();
            if (statements.precondition() == null || Script.count(session, statements.precondition()) > 0) {
                count = attempt(session, dialect, statements.plain(), false);
                if (count.isEmpty()
                        && refusal != null
                        && ServerError.of(refusal) == ServerError.NULL_REFUSED
                        && statements.ignoring() != null) {
                    count = attempt(session, dialect, statements.ignoring(), true);
                }
            }
            // TiDB reads the dates of the next packet by the zone and the mode that the last statement began with.
            session.execute(table.settings.reset(guess.keySet()) + (dialect.has(Trait.PLANS_IN_TURN) ? "" : ";DO 0"));
            if (count.isPresent()) {
                table.settings.served(guess, instants);
                return count;
            }
        }
        return OptionalLong.empty();
    }

    /** The images' TIMESTAMP values, of the columns that an index reads if there is one. */
    private List<Instant> instants() {
        List<TargetColumn> columns = table.computed.inputs().isEmpty() ? table.writable : table.computed.inputs();
        List<Instant> instants = new ArrayList<>();
        for (Row image : images) {
            for (TargetColumn column : columns) {
                if (image.get(column.place) instanceof Value.Temporal time && column.isInstant(time)) {
                    instants.add(Instant.parse(time.text().replace(' ', 'T') + "Z"));
                }
            }
        }
        return instants;
    }

    /** Writes under the session's present settings, and takes that back unless the row is right. */
    private OptionalLong attempt(Session session, RowDialect dialect, SqlText statement, boolean ignoresErrors) {
        SqlText sent = written.isPresent() ? statements.recomputing() : statement;
        if (sent == null) {
            return OptionalLong.empty();
        }
        // After a savepoint, enforce_gtid_consistency refuses writes that cannot roll back.
        boolean savesInPacket = table.transactional && dialect.alwaysSaves();
        boolean saved = savesInPacket || (table.transactional && trySavepoint(session));
        long count;
        try {
            count = savesInPacket
                    ? session.execute(SqlText.of("SAVEPOINT unproved;").append(sent))[1]
                    : session.execute(sent)[0];
        } catch (DrainerException e) {
            refused(e);
            return OptionalLong.empty();
        }
        changedRow |= count > 0;
        // A missing row is for the caller to report.
        boolean missing = count == 0 && !ignoresErrors && written.isEmpty();
        if (missing || proof == null || Script.count(session, proof.query()) > matchedBefore) {
            return written.isPresent() ? written : OptionalLong.of(count);
        }
        if (saved) {
            session.execute("ROLLBACK TO unproved");
        } else if (written.isEmpty() && count > 0) {
            written = OptionalLong.of(count);
        }
        return OptionalLong.empty();
    }

    /**
     * A TiDB that writes a binlog has no savepoints, nor has MariaDB after a write to Aria. A wrong row is then computed again,
     * as in a table without rollback.
     */
    private static boolean trySavepoint(Session session) {
        return ServerError.unless(
                        Set.of(ServerError.UNKNOWN_ERROR, ServerError.ENGINE_LACKS),
                        () -> session.execute("SAVEPOINT unproved"))
                .isPresent();
    }

    /** Throws the error unless other settings may avoid it. Under the wrong ones, a row can also collide with another. */
    private void refused(DrainerException error) {
        SqlFailure failure = SqlFailure.orThrow(error);
        boolean mayPass =
                ERRORS_OF_SETTINGS.contains(failure.error()) || (table.computed.readsSession() && !failure.isDenied());
        if (!mayPass) {
            throw error;
        }
        refusal = requireNonNullElse(refusal, error);
    }
}
