package io.drainer.mysql.sink.schema;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.model.error.DrainerException;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlFailure;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * A table that Drainer keeps for itself in the downstream, whichever store has the checkpoints.
 *
 * @param columns what stands between the parentheses of its definition
 */
public record OwnTable(String name, String columns) {
    public static final String SCHEMA = "tidb_binlog";

    public String qualified() {
        return SCHEMA + "." + name;
    }

    /**
     * Runs a write that is safe to repeat, and creates the table if that finds it missing. Trying comes first because even
     * IF NOT EXISTS needs the CREATE privilege. Creating it commits an open transaction. Returns the count of the write.
     */
    @CanIgnoreReturnValue
    public long write(Session session, LongSupplier write) {
        try {
            return write.getAsLong();
        } catch (DrainerException e) {
            if (!ServerError.MISSING_TABLE.contains(ServerError.of(e))) {
                throw e;
            }
            session.execute("CREATE DATABASE IF NOT EXISTS " + SCHEMA);
            session.execute("CREATE TABLE IF NOT EXISTS %s (%s) ENGINE=InnoDB".formatted(qualified(), columns));
            return write.getAsLong();
        }
    }

    /** The result of some work on such a table; empty if it is missing, or the account may not use it. */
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
}
