package io.drainer.mapping.ddl;

import com.google.common.collect.Lists;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.rules.FilterEvent;
import io.drainer.mapping.rules.NameRules;
import io.drainer.mapping.rules.Routes;
import io.drainer.mapping.rules.Rules;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Ddl.ObjectType;
import io.drainer.model.statement.Ddl.Verb;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.Note;
import io.drainer.spi.Dialect;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides about one logged statement: whether it is this node's, which part of it is, and under which names. */
public final class StatementFilter {
    private static final Logger LOG = LoggerFactory.getLogger(StatementFilter.class);
    private static final List<Entry.Sql> NOTHING = List.of();

    private final Dialect dialect;
    private final NameRules names;
    private final Routes routes;
    private final Selection selection;
    private final Entry.Sql sql;
    private final Ddl ddl;
    private final RoutedStatement routed;
    private final Refusals refuse;
    private final PlacementChange placement;
    private final CascadeGuard cascades;
    private final TableChangeFilter changes;

    /** With {@code guardsCascades}, a foreign key whose cascades the downstream would not repeat is refused. */
    private StatementFilter(Rules rules, Entry.Sql logged, DownstreamState now, boolean guardsCascades) {
        this.dialect = rules.dialect();
        this.names = rules.names();
        this.routes = rules.routes();
        this.sql = dialect.corrected(logged);
        this.ddl = dialect.read(sql);
        this.selection = new Selection(rules, sql);
        this.routed = new RoutedStatement(rules, now.tables(), sql);
        this.refuse = new Refusals(dialect, sql);
        this.placement = new PlacementChange(rules, sql, now);
        this.cascades = new CascadeGuard(rules, sql, now, guardsCascades);
        this.changes = new TableChangeFilter(rules, selection, routed, refuse, placement, cascades);
    }

    /** What to run downstream, by the rules alone: usually the statement itself or nothing. */
    public static List<Entry.Sql> apply(Rules rules, Entry.Sql logged, boolean guardsCascades) {
        StatementFilter filter = new StatementFilter(rules, logged, DownstreamState.UNKNOWN, guardsCascades);
        return filter.result().stream()
                .map(kept -> filter.cascades.noteRenames(filter.ddl, kept))
                .toList();
    }

    /** The same, unless the answer depends on the downstream. The statement is then passed on as {@link Deferred}. */
    public static List<Entry.Sql> applyOrDefer(Rules rules, Entry.Sql logged, boolean hidesCascades) {
        StatementFilter filter = new StatementFilter(rules, logged, DownstreamState.UNKNOWN, false);
        return Deferred.isNeeded(filter.ddl, rules.names())
                ? List.of(Note.DEFERRED.on(logged, hidesCascades ? "1" : "0"))
                : filter.result();
    }

    /** For a deferred statement that is due. Changes nothing. */
    public static Decision decide(Rules rules, Entry.Sql deferred, DownstreamState now, boolean guardsCascades) {
        boolean hidesCascades = Note.DEFERRED.of(deferred).orElseThrow().equals("1");
        StatementFilter filter =
                new StatementFilter(rules, Note.DEFERRED.removedFrom(deferred), now, guardsCascades && hidesCascades);
        return filter.placement.decision(filter.result());
    }

    private List<Entry.Sql> result() {
        if (ddl instanceof Ddl.Database database) {
            return database(database);
        } else if (ddl instanceof Ddl.CreateTable create) {
            return createTable(create);
        } else if (ddl instanceof Ddl.ChangeTable change) {
            return changes.changeTable(change);
        } else if (ddl instanceof Ddl.Rename rename) {
            return changes.rename(rename);
        } else if (ddl instanceof Ddl.Drop drop) {
            return drop(drop);
        } else if (ddl instanceof Ddl.Define define) {
            return define.type().isTableLike() ? view(define) : program(define);
        } else if (ddl instanceof Ddl.CreateTrigger trigger) {
            if (names.includes(trigger.table().value())) {
                LOG.warn(
                        "Trigger {} is not created downstream: what it writes arrives as rows",
                        trigger.name().value());
            }
        } else if (ddl instanceof Ddl.Irrelevant irrelevant) {
            LOG.info("Skipping {}, which is never replicated", irrelevant.kind());
        } else if (ddl instanceof Ddl.Write write) {
            passOverWrite(write.table());
        } else if (selection.ignoresUnknown()) {
            LOG.info("Skipping {}: it matches ignore-sql", dialect.excerpt(sql));
        } else {
            throw refuse.unknownKind();
        }
        return NOTHING;
    }

    private void passOverWrite(@Nullable TableName table) {
        if (table == null || !(NameRules.isSystem(table.schema()) || selection.ignoresWrite(table))) {
            throw refuse.statementFormat(table == null || names.includes(table) ? null : table);
        }
    }

    private List<Entry.Sql> database(Ddl.Database database) {
        String name = database.name();
        FilterEvent event = FilterEvent.valueOf(database.verb() + "_DATABASE");
        if (database.verb() == Verb.DROP) {
            dropRenamedOut(table -> table.schema().equals(name), event);
        }
        if (!selection.takesDatabase(name, event)) {
            return NOTHING;
        }
        if (!routes.routeDatabase(name).equals(name)) {
            routed.editor().rename(database.spelling(), routes.routeDatabase(name));
        }
        if (database.verb() != Verb.DROP) {
            return routed.result();
        }
        List<TableName> apart = routes.routedApart(name).orElseThrow(() -> refuse.dropsUnknownTables(name)).stream()
                .filter(names::includes)
                .toList();
        if (routes.isMergedDatabase(name) || apart.stream().anyMatch(placement::isMerged)) {
            throw refuse.merged(name, event);
        }
        placement.requireNoNamesakesIn(name);
        apart.forEach(placement::departs);
        return apart.isEmpty()
                ? routed.result()
                : List.of(
                        routed.dropOf(ObjectType.TABLE, apart), routed.editor().result());
    }

    private List<Entry.Sql> createTable(Ddl.CreateTable create) {
        TableName table = create.table().value();
        boolean taken = selection.takes(table, FilterEvent.CREATE_TABLE);
        boolean likeASibling = create.like() != null
                && names.includes(create.like().value())
                && routes.route(create.like().value()).equals(routes.route(table));
        if ((!taken || placement.isMerged(table)) && !likeASibling) {
            placement.diverges(table);
        }
        if (!taken) {
            placement.arrivesUnseen(table);
        }
        if (!taken || (likeASibling && placement.isMerged(table))) {
            return NOTHING;
        }
        if (create.clauses().versioned()) {
            throw refuse.versions(table);
        }
        cascades.requireSoundKeys(create, table);
        placement.arrives(table);
        if (create.like() != null
                && !names.includes(create.like().value())
                && (placement.isTaken(table) ? create.conditional() : placement.copies(table))) {
            // The downstream has no such table, or one that has not followed its changes.
            return NOTHING;
        }
        if (!create.conditional() && placement.isMerged(table)) {
            routed.editor().makeConditional(create);
        }
        routed.tableAndClauses(create);
        routed.table(create.like());
        String home = routes.routeDatabase(table.schema());
        return routes.route(table).schema().equals(home)
                ? routed.result()
                : List.of(Note.DEFAULTS_FROM.on(routed.editor().result(), home));
    }

    private List<Entry.Sql> drop(Ddl.Drop drop) {
        if (!drop.type().isTableLike()) {
            Name name = drop.names().get(0);
            if (!selection.takesProgram(name)) {
                return NOTHING;
            }
            routed.program(name);
            return routed.result();
        }
        FilterEvent event = switch (drop.type()) {
            case TABLE -> FilterEvent.DROP_TABLE;
            case VIEW -> FilterEvent.DROP_VIEW;
            default -> FilterEvent.OTHER_DDL;
        };
        List<TableName> dropped = Lists.transform(drop.names(), Name::value);
        List<TableName> kept =
                dropped.stream().filter(table -> selection.takes(table, event)).toList();
        if (drop.type() == ObjectType.TABLE) {
            kept.forEach(table -> placement.requireSole(table, event));
        }
        kept.forEach(placement::departs);
        dropRenamedOut(dropped::contains, event);
        if (kept.size() < dropped.size()) {
            return kept.isEmpty() ? NOTHING : List.of(routed.dropOf(drop.type(), kept));
        }
        drop.names().forEach(routed::table);
        return routed.result();
    }

    private void dropRenamedOut(Predicate<TableName> dropped, FilterEvent event) {
        placement.renamedOut().dropAll(dropped, table -> selection.ignores(table, event));
    }

    private List<Entry.Sql> view(Ddl.Define define) {
        if (!selection.takes(
                define.name().value(),
                define.type() == ObjectType.VIEW ? FilterEvent.CREATE_VIEW : FilterEvent.OTHER_DDL)) {
            return NOTHING;
        }
        placement.arrives(define.name().value());
        routed.table(define.name());
        routed.body(define);
        return routed.result();
    }

    private List<Entry.Sql> program(Ddl.Define define) {
        Name newName = define.newName();
        if (!selection.takesProgram(define.name())) {
            if (newName != null
                    && !names.takesDatabaseWhole(define.name().value().schema())
                    && selection.takesProgram(newName)) {
                throw refuse.entersFilter(define.name().value(), newName.value());
            }
            return NOTHING;
        }
        if (newName != null && NameRules.isSystem(newName.value().schema())) {
            throw refuse.entersSystemSchema(newName.value());
        }
        routed.program(define.name());
        routed.program(newName);
        routed.body(define);
        if (define.status() != null) {
            routed.editor().disable(define.status());
            LOG.warn(
                    "Event {} is disabled downstream: what it writes arrives as rows",
                    define.name().value());
        }
        return routed.result();
    }
}
