package io.drainer.check.definition;

import com.google.common.base.Strings;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import io.drainer.check.Check;
import io.drainer.check.Verdict;
import io.drainer.check.Wording;
import io.drainer.check.facts.Creations;
import io.drainer.check.facts.Creations.Creation;
import io.drainer.check.facts.Creations.Kind;
import io.drainer.check.facts.Inventory;
import io.drainer.check.facts.Server;
import io.drainer.check.facts.TableOutline;
import io.drainer.checkpoint.TableName;
import io.drainer.ddl.TableFeatures;
import io.drainer.ddl.TableFeatures.Feature;
import io.drainer.error.Phrases;
import io.drainer.filter.Filter;
import io.drainer.sql.SqlText;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Whether the downstream would take the upstream's present definition of all that the node has yet to create there. */
public final class DefinitionsCheck implements Check {
    private record Printed(String text, String sqlMode) {}

    private final Server upstream;
    private final Server downstream;
    private final Creations creations;
    private final Map<TableName, TableOutline> outlines;
    private final Capabilities capabilities;
    private final Supplier<TableRules> tableRules;
    private final ProgramRules programRules;
    private final boolean grammarsDiffer;

    public DefinitionsCheck(
            Server upstream,
            Server downstream,
            Inventory inventory,
            Filter filter,
            Creations creations,
            List<TableOutline> tables) {
        this.upstream = upstream;
        this.downstream = downstream;
        this.creations = creations;
        outlines = Maps.uniqueIndex(tables, TableOutline::source);
        capabilities = new Capabilities(downstream);
        tableRules = Suppliers.memoize(() -> new TableRules(upstream, downstream));
        programRules = new ProgramRules(upstream, downstream, inventory, filter);
        grammarsDiffer = !downstream.version().isTidb() && !downstream.version().equals(upstream.version());
    }

    @Override
    public Verdict judge() {
        Set<String> problems = new LinkedHashSet<>();
        Set<String> statements = new LinkedHashSet<>();
        Set<String> advice = new LinkedHashSet<>();
        boolean fails = !creations.withoutDefinition().isEmpty();
        if (fails) {
            problems.add("the filter keeps CREATE TABLE from the downstream, and the copy finds no "
                    + Phrases.list(creations.withoutDefinition()));
            advice.add("create those tables downstream, empty");
        }
        for (Creation creation : creations.candidates()) {
            for (Obstacle obstacle : obstacles(creation)) {
                if (creations.isComing(creation)) {
                    problems.add(creation + " " + obstacle.problem());
                    (obstacle.isSql() ? statements : advice).add(obstacle.remedy());
                    fails |= obstacle.certain() && creations.holdsUpTheStart(creation);
                }
            }
        }
        if (problems.isEmpty()) {
            return Verdict.pass("the downstream has what the definitions that are still to come need");
        }
        String message = Phrases.list(problems, "; ");
        String fix = statements.isEmpty()
                ? String.join("; ", advice)
                : Wording.sql(statements, String.join("; ", Iterables.concat(List.of("on the downstream"), advice)));
        return fails ? Verdict.fail(message, fix) : Verdict.warn(message, fix);
    }

    private List<Obstacle> obstacles(Creation creation) {
        TableName name = creation.source();
        boolean storesRows = creation.kind() == Kind.TABLE || creation.kind() == Kind.DATABASE;
        Optional<Printed> printed = storesRows || grammarsDiffer ? print(creation) : Optional.empty();
        List<Obstacle> obstacles = new ArrayList<>(
                switch (creation.kind()) {
                    case DATABASE -> printed.map(this::againstDatabase).orElse(List.of());
                    case TABLE ->
                        printed.map(table -> againstTable(name, table)).orElse(List.of());
                    case VIEW -> programRules.againstView(name);
                    case FUNCTION -> programRules.againstFunction(name);
                    case PROCEDURE, EVENT -> List.of();
                });
        if (grammarsDiffer) {
            printed.flatMap(definition -> new Grammar(downstream).against(definition.text(), definition.sqlMode()))
                    .ifPresent(obstacles::add);
        }
        return obstacles;
    }

    private List<Obstacle> againstDatabase(Printed database) {
        return capabilities.lacking(
                Multimaps.filterKeys(TableFeatures.of(database.text()), feature -> feature != Feature.ENCRYPTION));
    }

    private List<Obstacle> againstTable(TableName name, Printed table) {
        SetMultimap<Feature, String> features = TableFeatures.of(table.text());
        TableOutline outline = outlines.get(name);
        return ImmutableList.<Obstacle>builder()
                .addAll(capabilities.lacking(features))
                .addAll(tableRules.get().against(name, features, outline == null ? 0 : outline.leastRowBytes()))
                .build();
    }

    /** Empty if it has just been dropped, or if the account may not see it, which the check of privileges reports. */
    private Optional<Printed> print(Creation creation) {
        Kind kind = creation.kind();
        String name =
                kind == Kind.DATABASE ? SqlText.quote(creation.source().schema()) : SqlText.quote(creation.source());
        boolean hasOwnMode = kind == Kind.FUNCTION || kind == Kind.PROCEDURE || kind == Kind.EVENT;
        return upstream.tryList(
                        "SHOW CREATE " + kind + " " + name,
                        row -> new Printed(
                                Strings.nullToEmpty(row.getString("Create " + kind)),
                                hasOwnMode ? row.getString("sql_mode") : ""))
                .map(rows -> rows.get(0))
                .filter(printed -> !printed.text().isEmpty());
    }
}
