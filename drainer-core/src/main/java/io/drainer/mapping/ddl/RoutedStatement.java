package io.drainer.mapping.ddl;

import io.drainer.checkpoint.TableName;
import io.drainer.mapping.rules.Routes;
import io.drainer.mapping.rules.Rules;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Mention;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.TableClauses;
import io.drainer.spi.Dialect;
import io.drainer.spi.TableLookup;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One statement, as its names are being changed to their targets. A name that would resolve rightly is left as it is. */
final class RoutedStatement {
    private final Rules rules;
    private final Routes routes;
    private final TableLookup downstream;
    private final Entry.Sql sql;
    private final String database;
    private final Dialect.Rewrite editor;

    RoutedStatement(Rules rules, TableLookup downstream, Entry.Sql sql) {
        this.rules = rules;
        this.routes = rules.routes();
        this.downstream = downstream;
        this.sql = sql;
        this.database = routes.routeDatabase(sql.database());
        this.editor = rules.dialect().rewrite(sql.in(database));
    }

    Dialect.Rewrite editor() {
        return editor;
    }

    void table(@Nullable Name name) {
        if (name != null) {
            rename(name, database, routes.route(name.value()));
        }
    }

    /** The table, and the other tables and the constraints that its clauses name. */
    void tableAndClauses(Ddl.OfTable ddl) {
        if (routes.isEmpty()) {
            return;
        }
        Name table = ddl.table();
        TableClauses clauses = ddl.clauses();
        table(table);
        ddl.parents()
                .forEach(parent -> rename(parent, routes.route(table.value()).schema(), routes.route(parent.value())));
        for (TableClauses.WrittenName label : clauses.labels()) {
            String name = routed(table.value(), label);
            if (!name.equals(label.name())) {
                editor.rename(List.of(label.token()), name);
            }
        }
        clauses.mergeMembers().forEach(this::table);
        clauses.sequences().forEach(this::table);
    }

    /**
     * A table that was loaded from a dump may have kept the upstream's names. An index has a routed name only if the server
     * made it for a foreign key, and named it after that.
     */
    private String routed(TableName table, TableClauses.WrittenName label) {
        String routed = routes.routeConstraint(table, label.name());
        TableName target = routes.route(table);
        boolean keepsName = routed.equals(label.name())
                || switch (label.use()) {
                    case NEW_CONSTRAINT -> false;
                    case EXISTING_CONSTRAINT -> downstream.hasConstraint(target, label.name());
                    case EXISTING_INDEX -> !downstream.hasIndex(target, routed);
                };
        return keepsName ? label.name() : routed;
    }

    /** A routine or an event, which goes where its database goes. */
    void program(@Nullable Name name) {
        if (name != null) {
            rename(name, database, programTarget(name.value()));
        }
    }

    /**
     * In a view every table can be replaced, because an alias keeps its old name for the columns. A routine also writes,
     * where there are no aliases, and its variables look like tables; so there only databases are replaced.
     */
    void body(Ddl.Define definition) {
        if (routes.isEmpty()) {
            return;
        }
        boolean view = definition.type() == Ddl.ObjectType.VIEW;
        String home = view ? sql.database() : definition.name().value().schema();
        String newHome = routes.routeDatabase(home);
        for (Mention mention : rules.dialect().mentions(sql, definition)) {
            Name name = mention.name();
            TableName table = name.in(home);
            TableName target = mention.role() == Mention.Role.ROUTINE ? programTarget(table) : routes.route(table);
            boolean renamed = !target.table().equals(table.table());
            if (!view && (renamed || (!name.isQualified() && !target.schema().equals(newHome)))) {
                throw new Refusals(rules.dialect(), sql).bodyBrokenByRoute(table, target);
            }
            if (mention.role() == Mention.Role.COLUMN_OWNER) {
                rename(name, newHome, new TableName(target.schema(), table.table()));
            } else {
                rename(name, newHome, target);
                if (renamed && mention.role() == Mention.Role.TABLE) {
                    editor.alias(name, table.table());
                }
            }
        }
    }

    List<Entry.Sql> result() {
        return List.of(editor.result());
    }

    /** A DROP of these tables' targets, in this statement's place. */
    Entry.Sql dropOf(Ddl.ObjectType type, List<TableName> tables) {
        List<TableName> targets = tables.stream().map(routes::route).distinct().toList();
        return rules.dialect().drop(sql.in(database), type, targets);
    }

    /** A RENAME with just these moves, in this statement's place. */
    Entry.Sql renameOf(List<Ddl.Move> moves) {
        List<Map.Entry<TableName, TableName>> targets = moves.stream()
                .map(move -> Map.entry(
                        routes.route(move.from().value()),
                        routes.route(move.to().value())))
                .toList();
        return rules.dialect().rename(sql.in(database), targets);
    }

    private TableName programTarget(TableName name) {
        return new TableName(routes.routeDatabase(name.schema()), name.table());
    }

    private void rename(Name name, String impliedDatabase, TableName target) {
        if (!name.in(impliedDatabase).equals(target)) {
            editor.rename(name, target);
        }
    }
}
