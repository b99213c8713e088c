package io.drainer.mysql.sink.schema;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.model.table.SystemSchemas;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import java.util.function.Supplier;

/**
 * A table that Drainer keeps for itself in the downstream, whichever store has the checkpoints.
 *
 * @param columns what stands between the parentheses of its definition
 */
public record OwnTable(String name, String columns) {
    public String qualified() {
        return SystemSchemas.OWN + "." + name;
    }

    /**
     * Runs a write that is safe to repeat, and creates the table if that finds it missing. Trying comes first because even
     * IF NOT EXISTS needs the CREATE privilege. Creating it commits an open transaction. Returns the count of the write.
     */
    @CanIgnoreReturnValue
    public long write(Session session, String sql, Object... parameters) {
        Supplier<Long> write = () -> session.execute(sql, parameters);
        return ServerError.unless(ServerError.MISSING_TABLE, write).orElseGet(() -> {
            session.execute("CREATE DATABASE IF NOT EXISTS " + SystemSchemas.OWN);
            session.execute("CREATE TABLE IF NOT EXISTS %s (%s) ENGINE=InnoDB".formatted(qualified(), columns));
            return write.get();
        });
    }
}
