package io.drainer.engine.check;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Joiner;
import com.google.common.collect.Ordering;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.mapping.TableMap;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.mapping.rules.SourceRules;
import io.drainer.model.error.Phrases;
import io.drainer.spi.Downstream;
import io.drainer.spi.LogSink;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.CheckRound;
import io.drainer.spi.check.CheckedUpstream;
import io.drainer.spi.check.Startup;
import io.drainer.spi.check.Verdict;
import io.drainer.state.Claims;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Holds the filter and the routes against the tables that the upstream has shown. */
record MappingChecks(Filter filter, CheckedUpstream upstream, Startup startup, Downstream downstream) {
    private static final String FIX_THE_FILTER =
            "correct the rules under [syncer], or grant SELECT on tables that the upstream account cannot see";

    void check(CheckRound round) {
        TableMap tables = filter.map(Ordering.natural().sortedCopy(upstream.tables()), UnaryOperator.identity());
        round.judge(CheckName.FILTER, () -> checkFilter(tables));
        if (filter.hasRoutes()) {
            round.judge(CheckName.ROUTES, () -> checkRoutes(tables));
        }
        round.judge(CheckName.CLAIMS, () -> checkClaims(tables));
    }

    /**
     * A rule that matches nothing is often a typing error, but its table may be yet to come. A first copy cannot wait for that:
     * it would copy nothing, and count as a finished migration.
     */
    private Verdict checkFilter(TableMap tables) {
        List<String> absent = startup.isFirstCopy() ? absent(tables) : List.of();
        if (!absent.isEmpty()) {
            return Verdict.fail(
                    "there is nothing to copy for " + Phrases.list(absent),
                    FIX_THE_FILTER + "; if they are yet to be created, set " + CheckName.FILTER.waiver());
        }
        List<String> unmatched = filter.unmatchedDoRules(tables.listed());
        if (!unmatched.isEmpty()) {
            return Verdict.warn("no upstream table matches " + Phrases.list(unmatched), FIX_THE_FILTER);
        }
        return tables.sources().isEmpty()
                ? Verdict.warn("no upstream table matches the filter", FIX_THE_FILTER)
                : Verdict.pass(
                        "the filter takes " + Phrases.count(tables.sources().size(), "table"));
    }

    /**
     * The rules that name something which does not exist. A database without tables is no typing error. A pattern may be meant
     * for later tables, as long as the filter as a whole takes something.
     */
    private List<String> absent(TableMap tables) {
        List<String> databases = upstream.databases();
        List<TableName> existing = new ArrayList<>(tables.listed());
        databases.forEach(name -> existing.add(new TableName(name, "")));
        if (tables.sources().isEmpty() && databases.stream().noneMatch(filter::takesDatabaseWhole)) {
            return filter.unmatchedDoRules(existing);
        }
        List<String> plainDatabases = filter.settings().doDatabases().stream()
                .filter(FilterSettings::isPlainName)
                .toList();
        List<FilterSettings.TablePattern> plainTables = filter.settings().doTables().stream()
                .filter(rule -> FilterSettings.isPlainName(rule.schema()) && FilterSettings.isPlainName(rule.table()))
                .toList();
        FilterSettings plain =
                new FilterSettings(plainDatabases, plainTables, List.of(), List.of(), List.of(), false, true);
        return new Filter(plain, filter.dialect()).unmatchedDoRules(existing);
    }

    /** A route into a name that an included table has as well mixes the two, although the rules show no merge. */
    private Verdict checkRoutes(TableMap tables) {
        List<String> mixed = new ArrayList<>();
        for (TableName target : tables.targets()) {
            List<TableName> sources = tables.sourcesOf(target);
            if (sources.size() > 1 && !sources.stream().map(filter::rulesFor).allMatch(SourceRules::isMerged)) {
                mixed.add("%s would both be written to %s"
                        .formatted(Joiner.on(" and ").join(sources), target));
            }
        }
        return mixed.isEmpty()
                ? Verdict.pass("no route leads into the name of another table")
                : Verdict.fail(
                        "a route leads into the name of another table: " + Phrases.list(mixed, "; "),
                        "leave one of the two out of the filter, or route it elsewhere; or merge them, with a route from that name to itself");
    }

    /** One node-id writes each downstream table. */
    private Verdict checkClaims(TableMap tables) {
        if (downstream instanceof LogSink) {
            return Verdict.pass("this downstream has no tables to claim");
        }
        Set<TableName> targets =
                tables.targets().stream().map(downstream::claimName).collect(toImmutableSet());
        Map<TableName, NodeId> holders = Claims.heldByOthers(startup.store().claims(), startup.node(), targets);
        return holders.isEmpty()
                ? Verdict.pass("no other node has claimed a table of this one")
                : Verdict.fail(Claims.overlap(startup.node(), holders));
    }
}
