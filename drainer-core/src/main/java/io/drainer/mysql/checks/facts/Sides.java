package io.drainer.mysql.checks.facts;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import io.drainer.checkpoint.TableName;
import io.drainer.mapping.CopyRules;
import io.drainer.mapping.Filter;
import io.drainer.mysql.checks.backlog.Backlog;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.server.Trait;
import io.drainer.spi.check.Startup;
import io.drainer.state.StartPoint;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What the checks of a downstream server work from.
 *
 * @param upstream null unless that is a MySQL server which could be used
 * @param partialColumns whether a downstream table may have other columns than its source
 */
public record Sides(
        @Nullable CheckedServer upstream,
        CheckedServer downstream,
        Filter filter,
        Inventory inventory,
        Startup startup,
        Backlog backlog,
        boolean partialColumns) {
    /** For the checks that are made only with both servers. */
    public CheckedServer requireUpstream() {
        return requireNonNull(upstream);
    }

    /** Whether a table can get a key that no application sees, by an ALTER that the downstream can repeat. */
    public boolean takeInvisibleKeys() {
        return downstream.has(Trait.INVISIBLE_COLUMNS) && (upstream == null || upstream.has(Trait.INVISIBLE_COLUMNS));
    }

    public boolean syncsDdl() {
        return filter.settings().syncDdl();
    }

    /** The targets of some members, as the downstream folds them. */
    public Set<TableName> foldedTargets(Predicate<Inventory.Member> wanted) {
        return inventory.members().stream()
                .filter(wanted)
                .map(member -> downstream.fold(member.target()))
                .collect(toImmutableSet());
    }

    /** Whether a copy is due that drops the table which it finds downstream, and creates the upstream's in its place. */
    public boolean copyReplaces(TableName source, TableName target) {
        StartPoint start = startup.start();
        // With no start to be found, only a first copy counts as due, and that keeps all tables.
        if (start == null || !startup.awaitsCopy(target)) {
            return false;
        }
        TableName claimed = startup.claimName().apply(target);
        return !new CopyRules(filter, partialColumns)
                        .keeps(source, claimed, start.state().copy())
                && !ignoresCreate(source);
    }

    /** Whether an ignore-sql rule matches the CREATE TABLE that a copy would run, so that it needs the table to be there. */
    boolean ignoresCreate(TableName source) {
        if (upstream == null || !filter.rulesFor(source).ignoresSomeText()) {
            return false;
        }
        return upstream.printTable(source)
                .filter(text -> filter.rulesFor(source).ignoresText(Statements.printed(text, source.schema(), "")))
                .isPresent();
    }

    /** Whether the binlog leaves open which columns are unsigned, and which character sets they have. */
    public boolean logsBareRows() {
        return upstream != null
                && !upstream.has(Trait.ALWAYS_LOGS_SIGNS)
                && !Set.of("MINIMAL", "FULL").contains(upstream.variable("binlog_row_metadata"));
    }

    /** Whether the binlog names the columns of its rows. Otherwise they are matched by position. */
    public boolean logsNames() {
        return upstream != null && upstream.variable("binlog_row_metadata").equals("FULL");
    }
}
