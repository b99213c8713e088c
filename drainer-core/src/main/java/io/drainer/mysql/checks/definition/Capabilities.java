package io.drainer.mysql.checks.definition;

import com.google.common.base.Splitter;
import com.google.common.collect.SetMultimap;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.mysql.ddl.TableFeatures.Feature;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.Grants;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Asks the downstream whether it understands a definition, and has what that names. It is asked about each thing once. */
final class Capabilities {
    private static final String OR_LEAVE_OUT = "; or leave its tables out with [[syncer.ignore-table]]";

    private static final Obstacle NO_KEYRING =
            Obstacle.needsAnotherDefinition("is encrypted, and the downstream has no keyring");

    private final CheckedServer downstream;
    private final Session session;
    private final Map<Map.Entry<Feature, String>, Optional<Obstacle>> known = new HashMap<>();

    Capabilities(CheckedServer downstream) {
        this.downstream = downstream;
        this.session = downstream.session();
    }

    List<Obstacle> lacking(SetMultimap<Feature, String> features) {
        List<Obstacle> obstacles = new ArrayList<>();
        features.forEach(
                (feature, value) -> known.computeIfAbsent(Map.entry(feature, value), unused -> ask(feature, value))
                        .ifPresent(obstacles::add));
        return obstacles;
    }

    private Optional<Obstacle> ask(Feature feature, String value) {
        // TiDB reads the clauses about storage, and ignores them.
        if (!downstream.has(Trait.STORAGE_ENGINES) && feature != Feature.CHARSET && feature != Feature.COLLATE) {
            return Optional.empty();
        }
        return switch (feature) {
            case ENGINE -> engine(value);
            case CHARSET -> text("the character set " + value, "CONVERT('' USING %s)".formatted(value));
            case COLLATE ->
                text(
                        "the collation " + value,
                        "CONVERT('' USING %s) COLLATE `%s`".formatted(value.replaceFirst("_.*", ""), value));
            case SRID ->
                unlisted("st_spatial_reference_systems WHERE srs_id", value)
                        .map(srid -> Obstacle.of(
                                lacks("the spatial reference system " + srid),
                                "run CREATE SPATIAL REFERENCE SYSTEM downstream, with what information_schema.st_spatial_reference_systems shows upstream"
                                        + OR_LEAVE_OUT));
            case TABLESPACE -> value.startsWith("innodb_") ? Optional.empty() : tablespace(value);
            case PARSER ->
                unlisted("plugins WHERE plugin_status = 'ACTIVE' AND plugin_name", value)
                        .map(name -> Obstacle.of(
                                lacks("the full-text parser " + name),
                                "install and enable the parser's plugin downstream" + OR_LEAVE_OUT));
            case ENCRYPTION -> value.equals("y") ? keyring() : Optional.empty();
            case DIRECTORY ->
                downstream.grants().hasGlobal("FILE")
                        ? Optional.empty()
                        : Optional.of(Obstacle.needsAnotherDefinition(
                                "has a DATA DIRECTORY, which takes the FILE privilege"));
            case ROW_FORMAT, KEY_BLOCK_SIZE, PRIMARY -> Optional.empty();
        };
    }

    private static String lacks(String thing) {
        return "needs %s, which the downstream lacks".formatted(thing);
    }

    private Optional<Obstacle> engine(String name) {
        String disabled = downstream.variable("disabled_storage_engines");
        if (Splitter.on(',').trimResults().splitToStream(disabled).anyMatch(name::equalsIgnoreCase)) {
            return Optional.of(Obstacle.needsAnotherDefinition(
                    "needs the engine %s, which is among the downstream's disabled_storage_engines".formatted(name)));
        }
        String advice =
                "enable the engine in the downstream's options and restart it, or leave its tables out with [[syncer.ignore-table]]";
        return unlisted("engines WHERE support IN ('YES', 'DEFAULT') AND engine", name)
                .map(engine -> Obstacle.of(lacks("the engine " + engine), advice));
    }

    private Optional<Obstacle> tablespace(String name) {
        String create = "CREATE TABLESPACE " + SqlText.quote(name);
        if (!downstream.has(Trait.DATA_DICTIONARY)) {
            return unlisted("innodb_sys_tablespaces WHERE name", name)
                    .map(tablespace -> Obstacle.mendedBySql(
                            lacks("the tablespace " + tablespace),
                            create + " ADD DATAFILE '" + name.replaceAll("\\W", "_") + ".ibd'"));
        }
        return unlisted("tablespaces_extensions WHERE tablespace_name", name)
                .map(tablespace -> Obstacle.mendedBySql(lacks("the tablespace " + tablespace), create));
    }

    /** By using it, since servers list some under other names, and TiDB may take more than it lists. */
    private Optional<Obstacle> text(String thing, String expression) {
        return session.attempt("SELECT " + expression)
                .filter(error -> error.error() == ServerError.NO_SUCH_CHARSET_OR_COLLATION)
                .map(error -> Obstacle.needsAnotherDefinition(lacks(thing)));
    }

    /** The value, if the view lacks it. A server that is too old to have the view is given the benefit of the doubt. */
    private Optional<String> unlisted(String viewAndColumn, String value) {
        return session.tryList("SELECT 1 FROM information_schema." + viewAndColumn + " = ?", row -> true, value)
                .filter(List::isEmpty)
                .map(none -> value);
    }

    private Optional<Obstacle> keyring() {
        Grants grants = downstream.grants();
        if (downstream.isOn("table_encryption_privilege_check")
                && !grants.hasGlobal("TABLE_ENCRYPTION_ADMIN")
                && !grants.hasGlobal("SUPER")) {
            return Optional.of(Obstacle.mendedBySql(
                    "is encrypted, and the downstream has table_encryption_privilege_check on",
                    Fixes.pastSwitch(downstream, "table_encryption_privilege_check", "TABLE_ENCRYPTION_ADMIN")));
        }
        String keyPlugin = downstream.has(Trait.MARIADB_GRAMMAR) ? "ENCRYPTION" : "KEYRING";
        if (unlisted("plugins WHERE plugin_status = 'ACTIVE' AND plugin_type", keyPlugin)
                .isEmpty()) {
            return Optional.empty();
        }
        if (!downstream.has(Trait.DATA_DICTIONARY)) {
            return Optional.of(NO_KEYRING);
        }
        String status = "performance_schema.keyring_component_status";
        Optional<List<String>> component = session.tryList(
                "SELECT status_value FROM " + status + " WHERE status_key = 'Component_status'",
                row -> row.getString(1));
        if (component.isEmpty()) {
            String problem = "is encrypted, and the account may not see whether the downstream has a keyring";
            return Optional.of(new Obstacle(problem, grants.granting("SELECT", status), true, false));
        }
        return component.get().contains("Active") ? Optional.empty() : Optional.of(NO_KEYRING);
    }
}
