package io.drainer.mysql.checks.definition;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.Phrases;
import io.drainer.model.statement.Ddl;
import io.drainer.mysql.adapt.Adaptation;
import io.drainer.mysql.adapt.DdlAdapter;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Creations;
import io.drainer.mysql.checks.facts.Creations.Creation;
import io.drainer.mysql.checks.facts.Creations.Kind;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.checks.facts.TableOutline;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.ddl.TableClause;
import io.drainer.mysql.ddl.TableFeatures;
import io.drainer.mysql.ddl.TableFeatures.Feature;
import io.drainer.mysql.ddl.TidbCollations;
import io.drainer.mysql.server.Trait;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Whether the downstream would take the upstream's present definition of all that the node has yet to create there. */
public final class DefinitionsCheck implements Check {
    private static final String DISTRUST = "the downstream writes a binlog with log_bin_trust_function_creators off";
    private static final String TRUST = "SET PERSIST log_bin_trust_function_creators = ON";
    private static final Obstacle NEEDS_SUPER = Obstacle.mendedBySql("takes SUPER to create, since " + DISTRUST, TRUST);

    private final CheckedServer upstream;
    private final CheckedServer downstream;
    private final Filter filter;
    private final Creations creations;
    private final Map<TableName, TableOutline> outlines;
    private final DdlAdapter adapter;
    private final PrintedDefinitions printed;
    private final Rehearsal rehearsal;
    private final Capabilities capabilities;
    private final Supplier<TableRules> tableRules;
    private final Supplier<TidbRules> tidbRules;
    private final ViewRules viewRules;
    private final boolean grammarsDiffer;

    /** @param collations the user's {@code [syncer.collations]} */
    public DefinitionsCheck(
            Sides sides, Creations creations, List<TableOutline> tables, Map<String, String> collations) {
        this.upstream = sides.requireUpstream();
        this.downstream = sides.downstream();
        this.filter = sides.filter();
        this.creations = creations;
        outlines = Maps.uniqueIndex(tables, TableOutline::source);
        adapter = new DdlAdapter(downstream.session(), collations);
        printed = new PrintedDefinitions(upstream);
        rehearsal = new Rehearsal(upstream, downstream);
        capabilities = new Capabilities(downstream);
        tableRules = Suppliers.memoize(() -> new TableRules(upstream, downstream));
        viewRules = new ViewRules(sides, creations);
        tidbRules = Suppliers.memoize(() -> new TidbRules(downstream));
        grammarsDiffer =
                !downstream.session().flavour().equals(upstream.session().flavour());
    }

    @Override
    public Verdict judge() {
        DefinitionReport report = new DefinitionReport();
        if (!creations.withoutDefinition().isEmpty()) {
            report.add(
                    "the filter",
                    Obstacle.of(
                            "keeps CREATE TABLE from the downstream, and the copy finds no "
                                    + Phrases.list(creations.withoutDefinition()),
                            "create those tables downstream, empty"));
        }
        for (Creation creation : creations.candidates()) {
            List<Obstacle> obstacles = obstacles(creation);
            if (!obstacles.isEmpty() && creations.isComing(creation)) {
                obstacles.forEach(obstacle -> report.add(creation.toString(), obstacle));
            }
        }
        if (distrustsFunctions() && !downstream.grants().hasGlobal("SUPER")) {
            for (Ddl ddl : creations.backlog()) {
                if (ddl instanceof Ddl.Define define
                        && define.verb() == Ddl.Verb.CREATE
                        && define.type() == Ddl.ObjectType.FUNCTION) {
                    report.add("the function " + define.name().value(), NEEDS_SUPER);
                }
            }
        }
        if (!creations.leftOut().isEmpty()) {
            report.add(
                    "the downstream",
                    new Obstacle(
                            "has no routines, events or triggers, so the node leaves out "
                                    + Phrases.list(creations.leftOut()),
                            "move their work into the application before it uses the downstream",
                            false,
                            false));
        }
        if (grammarsDiffer && downstream.has(Trait.STORED_PROGRAMS)) {
            printed.triggers(filter::includes)
                    .forEach((name, trigger) -> againstTrigger(trigger)
                            .forEach(obstacle -> report.add("the trigger " + name, obstacle.asWarning())));
        }
        return report.verdict(downstream);
    }

    private List<Obstacle> obstacles(Creation creation) {
        Entry.Sql asPrinted = printed.of(creation).orElse(null);
        if (asPrinted == null) {
            return creation.kind() == Kind.VIEW && creation.copied()
                    ? viewRules.againstUnprinted(creation.source())
                    : List.of();
        }
        if (DdlReader.read(asPrinted) instanceof Ddl.OfTable table
                && table.clauses().versioned()) {
            // No downstream can have such a table, which the check of the kinds of tables says.
            return List.of();
        }
        List<Entry.Sql> routed;
        try {
            routed = filter.apply(asPrinted);
        } catch (DrainerException refusal) {
            return List.of(Obstacle.of("cannot be routed: " + refusal.problem(), refusal.remedy()));
        }
        if (routed.isEmpty()) {
            return List.of();
        }
        Adaptation adapted = adapter.adapt(routed.get(0));
        List<Obstacle> obstacles = new ArrayList<>(Lists.transform(adapted.losses(), Obstacle::of));
        if (adapted.stops() || adapted.doesNothing()) {
            return obstacles;
        }
        Entry.Sql sent = downstream.has(Trait.COLLATION_NUMBERS)
                ? adapted.statement()
                : TidbCollations.restated(adapted.statement(), Optional.empty());
        obstacles.addAll(
                switch (creation.kind()) {
                    case DATABASE -> againstDatabase(features(sent));
                    case TABLE -> againstTable(creation, features(sent));
                    case VIEW -> viewRules.against(creation, routed.get(0));
                    case FUNCTION -> againstFunction(creation.source());
                    default -> List.of();
                });
        if (creation.kind() == Kind.TABLE && downstream.has(Trait.CLUSTER)) {
            obstacles.addAll(tidbRules.get().against(adapted.statement()));
        }
        if (grammarsDiffer) {
            obstacles.addAll(rehearsal.against(sent, obstacles.stream().noneMatch(Obstacle::certain)));
        }
        return obstacles;
    }

    private static SetMultimap<Feature, String> features(Entry.Sql definition) {
        SetMultimap<Feature, String> features = TableFeatures.of(Statements.text(definition));
        if (TableClause.of(definition).stream().anyMatch(clause -> clause.has("ENCRYPTED", "=", "YES"))) {
            features.put(Feature.ENCRYPTION, "y");
        }
        return features;
    }

    /** The node creates no trigger, so none stops it. The cut-over does. */
    private List<Obstacle> againstTrigger(Entry.Sql trigger) {
        Adaptation adapted = adapter.adapt(trigger);
        List<Obstacle> obstacles = new ArrayList<>(Lists.transform(adapted.losses(), Obstacle::of));
        obstacles.addAll(rehearsal.against(adapted.statement(), false));
        return obstacles;
    }

    /** A server with a binlog fears that a function would give its replicas another result. */
    private boolean distrustsFunctions() {
        return downstream.isOn("log_bin")
                && !downstream.isOn("log_bin_trust_function_creators")
                && downstream.has(Trait.STORED_PROGRAMS);
    }

    private List<Obstacle> againstFunction(TableName function) {
        if (!distrustsFunctions()) {
            return List.of();
        }
        if (!downstream.grants().hasGlobal("SUPER")) {
            return List.of(NEEDS_SUPER);
        }
        String query = """
                SELECT 1 FROM information_schema.routines WHERE routine_schema = ? AND routine_name = ? AND routine_type = 'FUNCTION'
                AND is_deterministic = 'NO' AND sql_data_access IN ('CONTAINS SQL', 'MODIFIES SQL DATA')""";
        return upstream.session().exists(query, function.schema(), function.table())
                ? List.of(Obstacle.mendedBySql("is not DETERMINISTIC, and " + DISTRUST, TRUST))
                : List.of();
    }

    private List<Obstacle> againstDatabase(SetMultimap<Feature, String> features) {
        return capabilities.lacking(Multimaps.filterKeys(features, feature -> feature != Feature.ENCRYPTION));
    }

    private List<Obstacle> againstTable(Creation table, SetMultimap<Feature, String> features) {
        List<Obstacle> ofEngine = capabilities.lacking(Multimaps.filterKeys(features, Feature.ENGINE::equals));
        if (!ofEngine.isEmpty() && creations.takesAnyEngine(table)) {
            features.replaceValues(Feature.ENGINE, List.of("innodb"));
        }
        TableOutline outline = outlines.get(table.source());
        List<Obstacle> obstacles = new ArrayList<>(capabilities.lacking(features));
        obstacles.addAll(
                tableRules.get().against(table.source(), features, outline == null ? 0 : outline.leastRowBytes()));
        return obstacles;
    }
}
