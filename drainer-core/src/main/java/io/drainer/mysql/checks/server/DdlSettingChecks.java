package io.drainer.mysql.checks.server;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Creations;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.ddl.TimeSettings;
import io.drainer.mysql.server.Hosting;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.Grants;
import io.drainer.spi.check.Verdict;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * DDL runs under the settings that it had upstream. MySQL 5.7 and MariaDB may each keep an account from changing one of them,
 * which stops the node at a statement whose result depends on it.
 *
 * @param creations null without a MySQL upstream to ask, or if none of them matters yet
 */
public record DdlSettingChecks(Sides sides, @Nullable Creations creations) {
    private static final String REPLAY = "BINLOG REPLAY";
    private static final String EXPLICIT = "explicit_defaults_for_timestamp";

    /** A printed TIMESTAMP is the same column under either setting, but for these. */
    private static final String OPEN_TIMESTAMPS = "SELECT table_schema, table_name FROM information_schema.columns"
            + " WHERE data_type = 'timestamp' AND is_nullable = 'NO' AND column_default IS NULL";

    public Verdict clock() {
        CheckedServer downstream = sides.downstream();
        Grants grants = downstream.grants();
        String level = downstream.variable("secure_timestamp");
        boolean allowed = switch (level) {
            case "SUPER" -> grants.hasGlobal("SUPER") || grants.hasGlobal(REPLAY);
            case "REPLICATION" -> grants.hasGlobal(REPLAY);
            default -> !level.equals("YES");
        };
        if (allowed) {
            return Verdict.pass(grants.account() + " may set its clock");
        }
        String message =
                "secure_timestamp is %s, so %s may not set its clock, as it must for an event or an ALTER that reads the time"
                        .formatted(level, grants.account());
        String fix = level.equals("YES")
                ? downstream.where() + ", " + downstream.hosting().toChangeOption("set secure_timestamp = NO")
                : Fixes.sql(grants.granting(REPLAY, "*.*"), downstream.where());
        boolean needed =
                copied(Creations.Kind.EVENT).findAny().isPresent() || backlog().anyMatch(TimeSettings::needsClock);
        return needed ? Verdict.fail(message, fix) : Verdict.warn(message, fix);
    }

    public Verdict timestampDefaults() {
        CheckedServer downstream = sides.downstream();
        Verdict pass = Verdict.pass("a TIMESTAMP is declared as it was upstream");
        if (downstream.has(Trait.DYNAMIC_PRIVILEGES)
                || downstream
                        .session()
                        .attempt("SET SESSION %1$s = @@%1$s".formatted(EXPLICIT))
                        .isEmpty()) {
            return pass;
        }
        boolean on = downstream.isOn(EXPLICIT);
        String other = on ? "0" : "1";
        String message = "%s is %s, and %s may not change that, as it must for a TIMESTAMP NOT NULL without a default"
                .formatted(EXPLICIT, on ? "ON" : "OFF", downstream.grants().account());
        String fix = toChange("%s = %s".formatted(EXPLICIT, on ? "OFF" : "ON"));
        if ((!on && copiesOpenTimestamp())
                || backlog()
                        .anyMatch(sql ->
                                other.equals(sql.session().get(EXPLICIT)) && TimeSettings.needsItsDefaults(sql))) {
            return Verdict.fail(message, fix);
        }
        boolean onUpstream = sides.upstream() == null || sides.upstream().isOn(EXPLICIT);
        return on == onUpstream ? pass : Verdict.warn(message, fix);
    }

    /** Before 10.6.9, MariaDB takes that setting only at its start. */
    private String toChange(String setting) {
        CheckedServer downstream = sides.downstream();
        if (downstream.has(Trait.MARIADB_PRIVILEGES)) {
            return downstream.where() + ", " + downstream.hosting().toChangeOption("set " + setting);
        }
        return downstream.hosting() == Hosting.UNKNOWN
                ? Fixes.on(
                        downstream,
                        downstream.grants().granting("SUPER", "*.*"),
                        "or set %s for the whole server".formatted(setting))
                : Fixes.on(downstream, "SET PERSIST " + setting);
    }

    private boolean copiesOpenTimestamp() {
        List<TableName> tables = copied(Creations.Kind.TABLE).toList();
        return !tables.isEmpty()
                && tables.stream()
                        .anyMatch(Set.copyOf(sides.requireUpstream().session().names(OPEN_TIMESTAMPS))::contains);
    }

    private Stream<TableName> copied(Creations.Kind kind) {
        return Stream.ofNullable(creations)
                .flatMap(all -> all.candidates().stream())
                .filter(each -> each.copied() && each.kind() == kind)
                .map(Creations.Creation::source);
    }

    private Stream<Entry.Sql> backlog() {
        return creations != null && sides.startup().looksAhead() ? sides.backlog().texts().stream() : Stream.empty();
    }
}
