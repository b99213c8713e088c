package io.drainer.mysql.checks.binlog;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.Sets;
import io.drainer.mapping.Filter;
import io.drainer.model.error.Phrases;
import io.drainer.model.table.Engine;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.ListedTable;
import io.drainer.model.table.SystemSchemas;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.checks.facts.ReplicaChannel;
import io.drainer.mysql.ddl.TableFeatures;
import io.drainer.mysql.server.catalog.Grants;
import io.drainer.mysql.server.catalog.Permission;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.Verdict;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The ways in which rows of a node's tables can change unlogged. None leaves a gap that the stream would show. */
public record OmissionChecks(CheckedServer upstream, Filter filter, Supplier<Inventory> inventory) {
    private record DatabaseRules(List<String> only, List<String> ignored) {
        boolean leaveOut(String database) {
            return only.isEmpty() ? ignored.contains(database) : !only.contains(database);
        }
    }

    public Verdict binlogFilter(boolean firstStart) {
        List<DatabaseRules> status = upstream.listOrNone(
                upstream.session().flavour().binlogStatusQuery(),
                row -> new DatabaseRules(
                        names(row.getString("Binlog_Do_DB")), names(row.getString("Binlog_Ignore_DB"))));
        if (status.isEmpty()) {
            return Verdict.warn(
                    "the account may not see whether the upstream filters its binlog", granting(Permission.SEE_BINLOG));
        }
        DatabaseRules rules = status.get(0);
        if (rules.only().isEmpty() && rules.ignored().isEmpty()) {
            return Verdict.pass("the upstream logs every database");
        }
        String setting = rules.only().isEmpty()
                ? "binlog-ignore-db is " + Phrases.list(rules.ignored())
                : "binlog-do-db is " + Phrases.list(rules.only());
        String remove = onUpstream("clear binlog-do-db and binlog-ignore-db");
        Set<String> unlogged = Sets.filter(inventory.get().databases(), name -> rules.leaveOut(upstream.fold(name)));
        if (!unlogged.isEmpty()) {
            return Verdict.fail(
                    "%s, so changes to %s are never logged".formatted(setting, Phrases.list(unlogged)),
                    remove + "; or leave those databases out with ignore-schemas");
        }
        String message = setting
                + ", so DDL that is sent with another default database, such as a TRUNCATE, may never be logged";
        String fix = remove + "; or, if all DDL is sent from within its own database, set "
                + CheckName.BINLOG_FILTER.waiver();
        // No application works from within a system schema, and a node that has run is not stopped on suspicion.
        boolean harmless = rules.only().isEmpty() && SystemSchemas.OF_MYSQL.containsAll(rules.ignored());
        return firstStart && !harmless ? Verdict.fail(message, fix) : Verdict.warn(message, fix);
    }

    private String onUpstream(String change) {
        return upstream.where() + ", " + upstream.hosting().toChangeOption(change);
    }

    private List<String> names(@Nullable String list) {
        return Splitter.on(',').omitEmptyStrings().splitToList(upstream.fold(Strings.nullToEmpty(list)));
    }

    /** Without log_replica_updates, a server's binlog lacks all that it gets from its own source, or from its Galera cluster. */
    public Verdict replicaUpdates() {
        String name = upstream.variable("log_replica_updates").isEmpty() ? "log_slave_updates" : "log_replica_updates";
        if (upstream.isOn(name)) {
            return Verdict.pass(name + " is ON");
        }
        String fix = onUpstream("set %s = ON".formatted(name));
        if (upstream.isOn("wsrep_on")) {
            return Verdict.fail(
                    "the upstream is in a Galera cluster with %s OFF, so the other members' changes never reach its binlog"
                            .formatted(name),
                    fix);
        }
        List<ReplicaChannel> sources = ReplicaChannel.ifVisible(upstream).orElse(null);
        if (sources == null) {
            return Verdict.fail(
                    "%s is OFF, and the account may not see whether the upstream is a replica, whose source's changes would never reach its binlog"
                            .formatted(name),
                    granting(Permission.SEE_SOURCES));
        }
        return sources.isEmpty()
                ? Verdict.warn(name + " is OFF, so the node will stop if the upstream becomes a replica", fix)
                : Verdict.fail(
                        "the upstream is a replica with %s OFF, so its source's changes never reach its binlog"
                                .formatted(name),
                        fix + "; or point [source] at its source");
    }

    private String granting(Permission permission) {
        Grants grants = upstream.grants();
        return Fixes.sql(grants.granting(grants.privilegeFor(permission), "*.*"), upstream.where());
    }

    /** What a cascade does to a child table is not in the binlog, and TiDB Binlog's formats cannot ask a reader to repeat it. */
    public Verdict cascades() {
        List<String> cascading = upstream.foreignKeys().stream()
                .filter(key -> filter.includes(key.child()) && upstream.cascadesUnlogged(key))
                .map(ForeignKey::describe)
                .sorted()
                .toList();
        return cascading.isEmpty()
                ? Verdict.pass("no foreign key changes rows without logging them")
                : Verdict.fail(
                        "rows that a cascade changes are not logged, and would be missing from the output: "
                                + Phrases.list(cascading, "; "),
                        "publish with kafka-format = \"relay\"; or, if the readers have the same foreign keys, set "
                                + CheckName.FOREIGN_KEYS.waiver());
    }

    /**
     * A write through a MERGE table is logged under that name alone, and a write to a member under the member's. So a node
     * that takes only one of the two misses changes to its rows.
     */
    public Verdict mergeTables() {
        List<String> parted = inventory.get().listed().stream()
                .filter(table -> table.storage() == Engine.MERGE)
                .map(ListedTable::name)
                .sorted()
                .flatMap(merge -> upstream.printTable(merge).stream()
                        .flatMap(definition -> TableFeatures.union(definition, merge.schema()).stream())
                        .filter(member -> filter.includes(member) != filter.includes(merge))
                        .map(member -> "%s and its member %s".formatted(merge, member)))
                .toList();
        return parted.isEmpty()
                ? Verdict.pass("no MERGE table is parted from its members")
                : Verdict.fail(
                        "changes would be missed, since the filter takes only one of " + Phrases.list(parted, "; "),
                        "take a MERGE table and all its members, or none of them; or, if one that is left out is never written, set "
                                + CheckName.MERGE_TABLES.waiver());
    }
}
