package io.drainer.mysql.checks.server;

import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Creations;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Verdict;
import org.jspecify.annotations.Nullable;

/**
 * DDL runs at the time at which it ran upstream, since it may fill a column with that time. MariaDB's {@code
 * secure_timestamp} keeps accounts from setting their clock.
 *
 * @param creations null without a MySQL upstream to ask, or if none of them matters yet
 */
public record ClockCheck(CheckedServer downstream, @Nullable Creations creations) implements Check {
    private static final String PRIVILEGE = "BINLOG REPLAY";

    @Override
    public Verdict judge() {
        String level = downstream.variable("secure_timestamp");
        boolean allowed = switch (level) {
            case "SUPER" ->
                downstream.grants().hasGlobal("SUPER") || downstream.grants().hasGlobal(PRIVILEGE);
            case "REPLICATION" -> downstream.grants().hasGlobal(PRIVILEGE);
            default -> !level.equals("YES");
        };
        if (allowed) {
            return Verdict.pass(downstream.grants().account() + " may set its clock");
        }
        String message = "secure_timestamp is %s, so %s may not set its clock, as DDL takes"
                .formatted(level, downstream.grants().account());
        String fix = level.equals("YES")
                ? downstream.where() + ", " + downstream.hosting().toChangeOption("set secure_timestamp = REPLICATION")
                : Fixes.sql(downstream.grants().granting(PRIVILEGE, "*.*"), downstream.where());
        return isNeeded() ? Verdict.fail(message, fix) : Verdict.warn(message, fix);
    }

    /** Of all that a copy creates, only an event has a time. */
    private boolean isNeeded() {
        return creations != null
                && (creations.candidates().stream()
                                .anyMatch(each -> each.copied() && each.kind() == Creations.Kind.EVENT)
                        || !creations.backlog().isEmpty());
    }
}
