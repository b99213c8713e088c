package io.drainer.mapping;

import static com.google.common.base.Preconditions.checkArgument;

import io.drainer.checkpoint.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Where tables go. A rule for some tables wins over one for a whole schema; among equals the first one wins. */
final class Routes {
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

    private final List<Route> routes;
    private final Shadows shadows;

    Routes(FilterSettings settings, Shadows shadows) {
        this.shadows = shadows;
        List<Route> all = new ArrayList<>();
        for (FilterSettings.MigrateRule rule : settings.migrateRules()) {
            FilterSettings.TablePattern target = rule.target();
            if (target != null) {
                checkArgument(
                        !NameRules.isSystem(target.schema()),
                        "table-migrate-rule: the target %s is a system schema; choose another",
                        target.schema());
                all.add(new Route(
                        Selector.of(rule.source(), settings.caseSensitive()),
                        targetPart(target.schema()),
                        targetPart(target.table())));
            }
        }
        all.sort(Comparator.comparing(route -> route.source().coversSchema()));
        routes = List.copyOf(all);
    }

    boolean isEmpty() {
        return routes.isEmpty();
    }

    TableName route(TableName name) {
        if (NameRules.isSystem(name.schema())) {
            return name;
        }
        List<Shadow> readings = shadows.readings(name);
        for (Route route : routes) {
            for (Shadow shadow : readings) {
                if (route.source().matches(shadow.base())) {
                    return route.table().isEmpty() ? route.apply(name) : shadow.of(route.apply(shadow.base()));
                }
            }
            if (route.source().matches(name)) {
                return route.apply(name);
            }
        }
        return name;
    }

    String routeDatabase(String schema) {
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

    boolean mayLeadInto(String schema) {
        return routes.stream()
                .anyMatch(route -> route.schema().isEmpty()
                        ? route.source().schema().matches(schema)
                        : route.schema().equalsIgnoreCase(schema));
    }

    /** Whether the rules can send another table to the same target. */
    boolean isMerged(TableName name) {
        return shadows.withBases(name).stream()
                .anyMatch(each -> routes.stream().anyMatch(route -> sendsAnother(route, each, route(each))));
    }

    /**
     * Whether just two tables could go to this one's target: one by a route, and one that has that name itself. The rules
     * do not say that both exist, so this is no merge.
     */
    boolean isContested(TableName name) {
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
        return shadows.withBases(name).stream()
                .anyMatch(each -> routes.stream()
                        .map(route -> route.sourceOf(each))
                        .anyMatch(other -> !other.equals(each) && route(other).equals(each) && !isMerged(other)));
    }

    /** Whether the rules can send tables of another database to where this one goes. */
    boolean isMergedDatabase(String schema) {
        String target = routeDatabase(schema);
        return routes.stream()
                .filter(route -> route.schema().equalsIgnoreCase(target))
                .map(route -> route.source().schema())
                .anyMatch(source -> source.hasWildcard() || !source.matches(schema));
    }

    /** The tables of a database that go elsewhere than it does; empty if a wildcard hides their names. */
    Optional<List<TableName>> strays(String schema) {
        List<TableName> strays = new ArrayList<>();
        for (Route route : routes) {
            TableName name = new TableName(schema, route.source().table().text());
            if (!route.source().coversSchema()
                    && route.source().schema().matches(schema)
                    && !route.apply(name).schema().equals(routeDatabase(schema))) {
                if (route.source().table().hasWildcard()) {
                    return Optional.empty();
                }
                strays.add(name);
            }
        }
        return Optional.of(strays);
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
                name.length() <= Shadow.MAX_NAME_LENGTH,
                "table-migrate-rule: the target %s is longer than %s characters",
                name,
                Shadow.MAX_NAME_LENGTH);
        return name.equals("*") ? "" : name;
    }
}
