package io.drainer.mapping;

import io.drainer.checkpoint.TableName;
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
final class StatementFilter {
    private static final Logger LOG = LoggerFactory.getLogger(StatementFilter.class);
    private static final List<Entry.Sql> NOTHING = List.of();

    private final Dialect dialect;
    private final NameRules names;
    private final Routes routes;
    private final Selection selection;
    private final Entry.Sql sql;
    private final RoutedStatement routed;
    private final Refusals refuse;
    private final Occupancy occupancy;
    private final CascadeGuard cascades;
    private final TableChangeFilter changes;

    /** With {@code guardsCascades}, a foreign key whose cascades the downstream would not repeat is refused. */
    StatementFilter(Rules rules, Entry.Sql logged, Situation now, boolean guardsCascades) {
        this.dialect = rules.dialect();
        this.names = rules.names();
        this.routes = rules.routes();
        this.sql = dialect.corrected(logged);
        this.selection = new Selection(rules, sql);
        this.routed = new RoutedStatement(rules, now.tables(), sql);
        this.refuse = new Refusals(dialect, sql);
        this.occupancy = new Occupancy(rules, sql, now);
        this.cascades = new CascadeGuard(rules, sql, now, guardsCascades);
        this.changes = new TableChangeFilter(rules, selection, routed, refuse, occupancy, cascades);
    }

    Decision decision() {
        return occupancy.decision(result());
    }

    List<Entry.Sql> result() {
        Ddl ddl = dialect.read(sql);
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
            dropLeftovers(table -> table.schema().equals(name), event);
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
        List<TableName> strays = routes.strays(name).orElseThrow(() -> refuse.hiddenStrays(name)).stream()
                .filter(names::includes)
                .toList();
        if (routes.isMergedDatabase(name) || strays.stream().anyMatch(occupancy::isMerged)) {
            throw refuse.merged(name, event);
        }
        occupancy.requireNoNamesakesIn(name);
        strays.forEach(occupancy::departs);
        return strays.isEmpty()
                ? routed.result()
                : List.of(
                        routed.dropOf(ObjectType.TABLE, strays), routed.editor().result());
    }

    private List<Entry.Sql> createTable(Ddl.CreateTable create) {
        TableName table = create.table().value();
        boolean taken = selection.takes(table, FilterEvent.CREATE_TABLE);
        boolean likeASibling = create.like() != null
                && names.includes(create.like().value())
                && routes.route(create.like().value()).equals(routes.route(table));
        if ((!taken || occupancy.isMerged(table)) && !likeASibling) {
            occupancy.strays(table);
        }
        if (!taken) {
            occupancy.arrivesUnseen(table);
        }
        if (!taken || (likeASibling && occupancy.isMerged(table))) {
            return NOTHING;
        }
        cascades.requireSoundKeys(create.table(), table, create.clauses());
        occupancy.arrives(table);
        if (create.like() != null
                && !names.includes(create.like().value())
                && (occupancy.isTaken(table) ? create.conditional() : occupancy.copies(table))) {
            // The downstream has no such table, or one that has not followed its changes.
            return NOTHING;
        }
        if (!create.conditional() && occupancy.isMerged(table)) {
            routed.editor().makeConditional(create);
        }
        routed.table(create.table());
        routed.table(create.like());
        routed.parents(create.table(), create.parents());
        routed.clauses(create.table(), create.clauses());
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
        List<TableName> kept = drop.names().stream()
                .map(Name::value)
                .filter(table -> selection.takes(table, event))
                .toList();
        if (drop.type() == ObjectType.TABLE) {
            kept.forEach(table -> occupancy.requireSole(table, event));
        }
        kept.forEach(occupancy::departs);
        dropLeftovers(table -> drop.names().stream().map(Name::value).anyMatch(table::equals), event);
        if (kept.size() < drop.names().size()) {
            return kept.isEmpty() ? NOTHING : List.of(routed.dropOf(drop.type(), kept));
        }
        drop.names().forEach(routed::table);
        return routed.result();
    }

    private void dropLeftovers(Predicate<TableName> dropped, FilterEvent event) {
        Leftovers leftovers = occupancy.leftovers();
        for (TableName table : leftovers.upstreamNames()) {
            if (dropped.test(table) && selection.ignores(table, event)) {
                leftovers.forget(table);
            } else if (dropped.test(table)) {
                leftovers.drop(table);
            }
        }
    }

    private List<Entry.Sql> view(Ddl.Define define) {
        if (!selection.takes(
                define.name().value(),
                define.type() == ObjectType.VIEW ? FilterEvent.CREATE_VIEW : FilterEvent.OTHER_DDL)) {
            return NOTHING;
        }
        occupancy.arrives(define.name().value());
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
