package io.drainer.mysql.checks.binlog;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import io.drainer.model.error.Phrases;
import io.drainer.model.table.SystemSchemas;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.Verdict;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What binlog-do-db or binlog-ignore-db keeps out of the binlog leaves no gap that a node could notice. */
public record BinlogFilterCheck(CheckedServer upstream, Supplier<Inventory> inventory, boolean firstStart)
        implements Check {
    private static final String FIX =
            "remove binlog-do-db and binlog-ignore-db from the upstream's options, and restart it";

    private record Rules(List<String> only, List<String> ignored) {}

    @Override
    public Verdict judge() {
        Optional<List<Rules>> status = upstream.session()
                .tryList(
                        upstream.session().flavour().binlogStatusQuery(),
                        row -> new Rules(
                                names(row.getString("Binlog_Do_DB")), names(row.getString("Binlog_Ignore_DB"))));
        if (status.isEmpty()) {
            return Verdict.warn(
                    "the account may not see whether the upstream filters its binlog",
                    Fixes.sql(
                            "GRANT REPLICATION CLIENT ON *.* TO "
                                    + upstream.grants().account(),
                            "on the upstream"));
        }
        Rules rules = status.get().get(0);
        if (rules.only().isEmpty() && rules.ignored().isEmpty()) {
            return Verdict.pass("the upstream logs every database");
        }
        String setting = rules.only().isEmpty()
                ? "binlog-ignore-db is " + Phrases.list(rules.ignored())
                : "binlog-do-db is " + Phrases.list(rules.only());
        List<String> unlogged = inventory.get().databases().stream()
                .filter(database -> rules.only().isEmpty()
                        ? rules.ignored().contains(upstream.fold(database))
                        : !rules.only().contains(upstream.fold(database)))
                .toList();
        if (!unlogged.isEmpty()) {
            return Verdict.fail(
                    "%s, so changes to %s are never logged".formatted(setting, Phrases.list(unlogged)),
                    FIX + "; or leave those databases out with ignore-schemas");
        }
        String message = setting
                + ", so DDL that is sent with another default database, such as a TRUNCATE, may never be logged";
        String fix =
                FIX + "; or, if all DDL is sent from within its own database, set " + CheckName.BINLOG_FILTER.waiver();
        // No application works from within a system schema, and a node that has run is not stopped on suspicion.
        boolean harmless = rules.only().isEmpty() && SystemSchemas.OF_MYSQL.containsAll(rules.ignored());
        return firstStart && !harmless ? Verdict.fail(message, fix) : Verdict.warn(message, fix);
    }

    private List<String> names(@Nullable String list) {
        return Splitter.on(',').omitEmptyStrings().splitToList(upstream.fold(Strings.nullToEmpty(list)));
    }
}
