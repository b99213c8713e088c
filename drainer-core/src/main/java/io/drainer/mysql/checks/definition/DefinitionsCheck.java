package io.drainer.mysql.checks.definition;

import com.google.common.base.Strings;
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
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.checks.facts.TableOutline;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.ddl.TableFeatures;
import io.drainer.mysql.ddl.TableFeatures.Feature;
import io.drainer.mysql.ddl.TidbCollations;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Verdict;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Whether the downstream would take the upstream's present definition of all that the node has yet to create there. */
public final class DefinitionsCheck implements Check {
    private static final String DISTRUST = "the downstream writes a binlog with log_bin_trust_function_creators off";
    private static final String TRUST = "SET PERSIST log_bin_trust_function_creators = ON";
    private static final Obstacle NEEDS_SUPER = Obstacle.mendedBySql("takes SUPER to create, since " + DISTRUST, TRUST);

    private record Printed(String text, String sqlMode) {}

    private final CheckedServer upstream;
    private final CheckedServer downstream;
    private final Filter filter;
    private final Creations creations;
    private final Map<TableName, TableOutline> outlines;
    private final DdlAdapter adapter;
    private final Capabilities capabilities;
    private final Supplier<TableRules> tableRules;
    private final Supplier<TidbRules> tidbRules;
    private final ViewRules viewRules;
    private final boolean grammarsDiffer;

    /** For a user who has mapped no collations. */
    public DefinitionsCheck(Sides sides, Creations creations, List<TableOutline> tables) {
        this(sides, creations, tables, Map.of());
    }

    /** @param collations the user's {@code [syncer.collations]} */
    public DefinitionsCheck(
            Sides sides, Creations creations, List<TableOutline> tables, Map<String, String> collations) {
        this.upstream = sides.requireUpstream();
        this.downstream = sides.downstream();
        this.filter = sides.filter();
        this.creations = creations;
        outlines = Maps.uniqueIndex(tables, TableOutline::source);
        adapter = new DdlAdapter(downstream.session(), collations);
        capabilities = new Capabilities(downstream);
        tableRules = Suppliers.memoize(() -> new TableRules(upstream, downstream));
        viewRules = new ViewRules(sides, creations);
        tidbRules = Suppliers.memoize(() -> new TidbRules(downstream));
        grammarsDiffer =
                !downstream.session().flavour().equals(upstream.session().flavour());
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
                    fails |= obstacle.certain();
                }
            }
        }
        if (distrustsFunctions() && !downstream.grants().hasGlobal("SUPER")) {
            for (Ddl ddl : creations.backlog()) {
                if (ddl instanceof Ddl.Define define
                        && define.verb() == Ddl.Verb.CREATE
                        && define.type() == Ddl.ObjectType.FUNCTION) {
                    problems.add("the function %s %s".formatted(define.name().value(), NEEDS_SUPER.problem()));
                    statements.add(TRUST);
                    fails = true;
                }
            }
        }
        if (!creations.leftOut().isEmpty()) {
            problems.add("the downstream has no routines, events or triggers, so the node leaves out "
                    + Phrases.list(creations.leftOut()));
            advice.add("move their work into the application before it uses the downstream");
        }
        if (problems.isEmpty()) {
            return Verdict.pass("the downstream has what the definitions that are still to come need");
        }
        String message = Phrases.list(problems, "; ");
        String fix = statements.isEmpty() ? String.join("; ", advice) : Fixes.on(downstream, statements, advice);
        return fails ? Verdict.fail(message, fix) : Verdict.warn(message, fix);
    }

    private List<Obstacle> obstacles(Creation creation) {
        Printed printed = print(creation).orElse(null);
        if (printed == null) {
            return creation.kind() == Kind.VIEW && creation.copied()
                    ? viewRules.againstUnprinted(creation.source())
                    : List.of();
        }
        Entry.Sql asPrinted =
                Statements.printed(printed.text(), creation.source().schema(), printed.sqlMode());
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
        List<Obstacle> losses = Lists.transform(adapted.losses(), Obstacle::of);
        if (adapted.stops()) {
            return losses;
        }
        String sent = Statements.text(
                downstream.has(Trait.COLLATION_NUMBERS)
                        ? adapted.statement()
                        : TidbCollations.restated(adapted.statement(), Optional.empty()));
        List<Obstacle> obstacles = new ArrayList<>(
                switch (creation.kind()) {
                    case DATABASE -> againstDatabase(TableFeatures.of(sent));
                    case TABLE -> againstTable(creation, TableFeatures.of(sent));
                    case VIEW -> viewRules.against(creation, routed.get(0));
                    case FUNCTION -> againstFunction(creation.source());
                    default -> List.of();
                });
        obstacles.addAll(losses);
        if (creation.kind() == Kind.TABLE && downstream.has(Trait.CLUSTER)) {
            obstacles.addAll(tidbRules.get().against(asPrinted));
        }
        if (grammarsDiffer) {
            capabilities.againstGrammar(sent, printed.sqlMode()).ifPresent(obstacles::add);
        }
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

    /** Empty if it has just been dropped, or if the account may not see it, which the check of privileges reports. */
    private Optional<Printed> print(Creation creation) {
        Kind kind = creation.kind();
        if (kind == Kind.VIEW) {
            return printView(creation.source());
        }
        String name =
                kind == Kind.DATABASE ? SqlText.quote(creation.source().schema()) : SqlText.quote(creation.source());
        boolean hasOwnMode = kind == Kind.FUNCTION || kind == Kind.PROCEDURE || kind == Kind.EVENT;
        Session.RowReader<Printed> reader = row -> new Printed(
                Strings.nullToEmpty(row.getString("Create " + kind)), hasOwnMode ? row.getString("sql_mode") : "");
        return upstream.listOrNone("SHOW CREATE " + kind + " " + name, reader).stream()
                .filter(printed -> !printed.text().isEmpty())
                .findAny();
    }

    private Optional<Printed> printView(TableName view) {
        try {
            return Optional.of(new Printed(Statements.text(upstream.catalog().showCreateView(view)), ""));
        } catch (DrainerException refused) {
            return Optional.empty();
        }
    }
}
