package io.drainer.mapping.rules;

import static com.google.common.base.Preconditions.checkArgument;

import io.drainer.checkpoint.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where tables go. A rule for some tables wins over one for a whole schema; among equals the first one wins. */
public final class Routes {
    /** An empty part of the target keeps that part of the name. */
    private record Route(Selector source, String schema, String table) {
        TableName apply(TableName name) {
            return new TableName(schema.isEmpty() ? name.schema() : schema, table.isEmpty() ? name.table() : table);
        }

        /** The name that it leads to this target, unless a wildcard stands for a part that it replaces. */
        TableName sourceOf(TableName target) {
            return new TableName(
                    schema.isEmpty() ? target.schema() : source.schema().text(),
                    table.isEmpty() ? target.table() : source.table().text());
        }
    }

    private final List<Route> routes = new ArrayList<>();
    private final WorkingTables workingTables;

    Routes(FilterSettings settings, WorkingTables workingTables) {
        this.workingTables = workingTables;

        for (FilterSettings.MigrateRule rule : settings.migrateRules()) {
            FilterSettings.TablePattern target = rule.target();
            if (target != null) {
                checkArgument(
                        !NameRules.isSystem(target.schema()),
                        "table-migrate-rule: the target %s is a system schema; choose another",
                        target.schema());
                routes.add(new Route(
                        Selector.of(rule.source(), settings.caseSensitive()),
                        targetPart(target.schema()),
                        targetPart(target.table())));
            }
        }
        routes.sort(Comparator.comparing(route -> route.source().coversSchema()));
    }

    public boolean isEmpty() {
        return routes.isEmpty();
    }

    public TableName route(TableName name) {
        if (NameRules.isSystem(name.schema())) {
            return name;
        }
        List<WorkingTables.Reading> readings = workingTables.readings(name);
        for (Route route : routes) {
            for (WorkingTables.Reading reading : readings) {
                if (route.source().matches(reading.base())) {
                    return route.table().isEmpty() ? route.apply(name) : reading.of(route.apply(reading.base()));
                }
            }
            if (route.source().matches(name)) {
                return route.apply(name);
            }
        }
        return name;
    }

    public String routeDatabase(String schema) {
        if (schema.isEmpty() || NameRules.isSystem(schema)) {
            return schema;
        }
        return routes.stream()
                .filter(route ->
                        route.source().coversSchema() && route.source().schema().matches(schema))
                .findFirst()
                .map(route -> route.apply(new TableName(schema, "")).schema())
                .orElse(schema);
    }

    /**
     * The server names a foreign key {@code t_ibfk_1} and a CHECK {@code t_chk_1} after their table, and renames them with it.
     * So where a route renames a table, every name of that form follows, whether the server chose it or a statement spells it.
     */
    public String routeConstraint(TableName table, String name) {
        // pt-online-schema-change copies the real table's constraints to its working table, with leading underscores.
        for (TableName base : workingTables.withBases(table)) {
            Matcher parts = Pattern.compile("(?is)(_*)" + Pattern.quote(base.table()) + "(_(?:ibfk|chk)_.*)")
                    .matcher(name);
            if (parts.matches()) {
                String target = route(base).table();
                return target.equals(base.table()) ? name : parts.group(1) + target + parts.group(2);
            }
        }
        return name;
    }

    public boolean mayLeadInto(String schema) {
        return routes.stream()
                .anyMatch(route -> route.schema().isEmpty()
                        ? route.source().schema().matches(schema)
                        : route.schema().equalsIgnoreCase(schema));
    }

    /** Whether the rules can send another table to the same target. */
    public boolean isMerged(TableName name) {
        return workingTables.withBases(name).stream()
                .anyMatch(each -> routes.stream().anyMatch(route -> sendsAnother(route, each, route(each))));
    }

    /**
     * Whether just two tables could go to this one's target: one by a route, and one that has that name itself. The rules
     * do not say that both exist, so this is no merge.
     */
    public boolean isContested(TableName name) {
        TableName target = route(name);
        if (!target.equals(name)) {
            return route(target).equals(target) && !isMerged(name);
        }
        if (!isMerged(name)) {
            // A DROP DATABASE would still take it along.
            return routes.stream()
                    .anyMatch(route -> route.source().coversSchema()
                            && route.schema().equals(name.schema())
                            && !route.source().schema().matches(name.schema()));
        }
        return workingTables.withBases(name).stream()
                .anyMatch(each -> routes.stream()
                        .map(route -> route.sourceOf(each))
                        .anyMatch(other -> !other.equals(each) && route(other).equals(each) && !isMerged(other)));
    }

    /** Whether the rules can send tables of another database to where this one goes. */
    public boolean isMergedDatabase(String schema) {
        String target = routeDatabase(schema);
        return routes.stream()
                .filter(route -> route.schema().equalsIgnoreCase(target))
                .map(route -> route.source().schema())
                .anyMatch(source -> source.hasWildcard() || !source.matches(schema));
    }

    /** The tables of a database that go elsewhere than it does; empty if a wildcard hides their names. */
    public Optional<List<TableName>> routedApart(String schema) {
        List<TableName> apart = new ArrayList<>();
        for (Route route : routes) {
            TableName name = new TableName(schema, route.source().table().text());
            if (!route.source().coversSchema()
                    && route.source().schema().matches(schema)
                    && !route.apply(name).schema().equals(routeDatabase(schema))) {
                if (route.source().table().hasWildcard()) {
                    return Optional.empty();
                }
                apart.add(name);
            }
        }
        return Optional.of(apart);
    }

    private boolean sendsAnother(Route route, TableName name, TableName target) {
        NamePattern schemas = route.source().schema();
        NamePattern tables = route.source().table();
        boolean fixesSchema = !route.schema().isEmpty();
        boolean fixesTable = !route.table().isEmpty();
        if (!(fixesSchema ? route.schema().equals(target.schema()) : schemas.matches(target.schema()))
                || !(fixesTable ? route.table().equals(target.table()) : tables.matches(target.table()))) {
            return false;
        }
        if ((fixesSchema && schemas.hasWildcard()) || (fixesTable && tables.hasWildcard())) {
            return true;
        }
        TableName other = route.sourceOf(target);
        return !other.toString().equalsIgnoreCase(name.toString())
                && route(other).equals(target);
    }

    private static String targetPart(String name) {
        checkArgument(
                name.length() <= WorkingTables.MAX_NAME_LENGTH,
                "table-migrate-rule: the target %s is longer than %s characters",
                name,
                WorkingTables.MAX_NAME_LENGTH);
        return name.equals("*") ? "" : name;
    }
}
