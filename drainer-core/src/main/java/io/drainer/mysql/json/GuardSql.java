package io.drainer.mysql.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.mysql.server.SqlText;

/** An expression that fails its statement unless a condition holds on the server. */
final class GuardSql {
    private GuardSql() {}

    /** SIGNAL is no expression. UUID_TO_BIN stands in: it fails in any SQL mode, and its error quotes the argument. */
    static void append(SqlText sql, Runnable condition, String complaint, Runnable value) {
        sql.append("IF(UUID_TO_BIN(IF(");
        condition.run();
        sql.append(",NULL,").appendQuoted(complaint.getBytes(UTF_8)).append(")) IS NULL,");
        value.run();
        sql.append(",NULL)");
    }
}
