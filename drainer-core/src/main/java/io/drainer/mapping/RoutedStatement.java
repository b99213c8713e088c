package io.drainer.mapping;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.mysql.ddl.Constraints;
import io.drainer.mysql.ddl.Mention;
import io.drainer.mysql.ddl.MergeMembers;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.TableLookup;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One statement, as its names are being changed to their targets. A name that would resolve rightly is left as it is. */
final class RoutedStatement {
    private final Rules rules;
    private final Routes routes;
    private final ConstraintNames constraintNames;
    private final TableLookup downstream;
    private final Entry.Sql sql;
    private final String database;
    private final SqlEditor editor;

    RoutedStatement(Rules rules, TableLookup downstream, Entry.Sql sql) {
        this.rules = rules;
        this.routes = rules.routes();
        this.constraintNames = new ConstraintNames(rules);
        this.downstream = downstream;
        this.sql = sql;
        this.database = routes.routeDatabase(sql.database());
        this.editor = new SqlEditor(new Entry.Sql(sql.text(), database, sql.session()));
    }

    SqlEditor editor() {
        return editor;
    }

    void table(@Nullable Name name) {
        if (name != null) {
            rename(name, database, routes.route(name.value()));
        }
    }

    void parents(Name child, List<Name> parents) {
        String implied = routes.route(child.value()).schema();
        parents.forEach(parent -> rename(parent, implied, routes.route(parent.value())));
    }

    void constraints(Name table) {
        if (routes.isEmpty()) {
            return;
        }
        for (Constraints.Label label : Constraints.of(sql, table).labels()) {
            String name = constraintNames.routed(table.value(), label, downstream);
            if (!name.equals(label.name())) {
                editor.replace(List.of(label.token()), SqlText.quote(name));
            }
        }
    }

    void mergeMembers() {
        if (!routes.isEmpty()) {
            MergeMembers.of(sql).forEach(this::table);
        }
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
        for (Mention mention : Mention.in(sql, definition)) {
            Name name = mention.name();
            TableName table = name.isQualified()
                    ? name.value()
                    : new TableName(home, name.value().table());
            TableName target = mention.role() == Mention.Role.ROUTINE ? programTarget(table) : routes.route(table);
            boolean renamed = !target.table().equals(table.table());
            if (!view && (renamed || (!name.isQualified() && !target.schema().equals(newHome)))) {
                throw new Refusals(sql).bodyBrokenByRoute(table, target);
            }
            if (mention.role() == Mention.Role.COLUMN_OWNER) {
                rename(name, newHome, new TableName(target.schema(), table.table()));
            } else {
                rename(name, newHome, target);
                if (renamed && mention.role() == Mention.Role.TABLE) {
                    editor.insertAfter(name.last(), "AS " + SqlText.quote(table.table()));
                }
            }
        }
    }

    List<Entry.Sql> result() {
        return List.of(OtherRows.noted(rules, sql, editor.result()));
    }

    /** A table's target as SQL. */
    String target(TableName table) {
        return SqlText.quote(routes.route(table));
    }

    /** A statement of our own in this one's place. Its names must be qualified. */
    Entry.Sql replacement(String text) {
        return Statements.withText(new Entry.Sql(sql.text(), database, sql.session()), text);
    }

    private TableName programTarget(TableName name) {
        return new TableName(routes.routeDatabase(name.schema()), name.table());
    }

    private void rename(Name name, String impliedDatabase, TableName target) {
        TableName resolved = name.isQualified()
                ? name.value()
                : new TableName(impliedDatabase, name.value().table());
        if (!resolved.equals(target)) {
            editor.replace(name.tokens(), SqlText.quote(target));
        }
    }
}
