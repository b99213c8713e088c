package io.drainer.mysql.server.catalog;

import io.drainer.checkpoint.TableName;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.List;
import java.util.function.Function;

/** An empty temporary table that is made from a real one, to learn what no catalog tells. No other session sees it. */
public final class Twin {
    private Twin() {}

    /**
     * Asks a question about a twin, which it gets the name of. The session must be outside any transaction, and is left
     * without a binlog where the twin would be logged.
     *
     * @param definition what follows the name in CREATE TEMPORARY TABLE
     * @throws DrainerException if the server or the account's rights allow no twin
     */
    public static <T> T ask(Session session, String database, String definition, Function<TableName, T> question) {
        keepOutOfReplicasBinlog(session);
        TableName twin = new TableName(database, "#drainer_twin");
        session.execute("CREATE TEMPORARY TABLE %s %s".formatted(SqlText.quote(twin), definition));
        try {
            return question.apply(twin);
        } finally {
            session.execute("DROP TEMPORARY TABLE " + SqlText.quote(twin));
        }
    }

    /** The logged DROP does nothing. But on a replica its GTID would be one that the primary lacks, which breaks a failover. */
    private static void keepOutOfReplicasBinlog(Session session) {
        if (session.has(Trait.UNLOGGED_TEMPORARY_TABLES)
                || session.attempt("SET sql_log_bin = 0").isEmpty()) {
            return;
        }
        if (hasSource(session)) {
            throw new DrainerException(
                    ErrorCode.ACCESS_DENIED,
                    session.name() + " is a replica, and would log a temporary table under a GTID of its own",
                    "grant SUPER to the account, so that it can turn off sql_log_bin");
        }
    }

    /**
     * A Galera member keeps temporary tables to itself. Only a downstream's account may lack the right to see sources, and
     * a downstream logs all that we write under its own GTIDs anyway.
     */
    private static boolean hasSource(Session session) {
        return new Catalog(session).globals(List.of("read_only", "wsrep_on")).containsValue("ON")
                || !session.tryList("SHOW SLAVE STATUS", row -> true)
                        .orElse(List.of())
                        .isEmpty();
    }
}
