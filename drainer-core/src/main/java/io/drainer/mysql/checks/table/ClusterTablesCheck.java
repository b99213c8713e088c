package io.drainer.mysql.checks.table;

import com.google.common.base.Strings;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.Phrases;
import io.drainer.model.table.Engine;
import io.drainer.model.table.ForeignKey;
import io.drainer.mysql.checks.backlog.Backlog;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.checks.facts.TableOutline;
import io.drainer.mysql.server.GroupMember;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Group Replication, and Percona XtraDB Cluster in its strict mode, create any table but take rows only in one that is
 * InnoDB and has a primary key. A group with several primaries also refuses them where a foreign key cascades. MariaDB's
 * Galera takes rows outside InnoDB, but only on the member that they are sent to.
 */
public record ClusterTablesCheck(Sides sides, List<TableOutline> tables) implements Check {
    private static final Set<String> STRICT_MODES = Set.of("ENFORCING", "MASTER");
    private static final List<String> SETTINGS =
            List.of("pxc_strict_mode", "wsrep_mode", "group_replication_group_name", "group_replication_consistency");
    private static final String ADD_KEY =
            "ALTER TABLE ... ADD my_row_id BIGINT UNSIGNED AUTO_INCREMENT INVISIBLE PRIMARY KEY";

    /** What the cluster refuses, in which tables, and the way out. */
    private record Restriction(String reason, List<TableOutline> tables, String remedy) {}

    @Override
    public Verdict judge() {
        CheckedServer downstream = sides.downstream();
        Optional<GroupMember> member = GroupMember.of(downstream.session());
        Map<String, String> settings = downstream.catalog().globals(SETTINGS);
        boolean strict = member.isPresent() || STRICT_MODES.contains(settings.getOrDefault("pxc_strict_mode", ""));
        boolean galera = downstream.isOn("wsrep_on") && !settings.containsKey("pxc_strict_mode");
        if (!strict && !galera) {
            boolean oldGroup =
                    !settings.getOrDefault("group_replication_group_name", "").isEmpty()
                            && !settings.containsKey("group_replication_consistency");
            return oldGroup
                    ? untested("a group of MySQL 5.7")
                    : Verdict.pass("the downstream is in no cluster that restricts its tables");
        }
        boolean needsKeys = strict || settings.getOrDefault("wsrep_mode", "").contains("REQUIRED_PRIMARY_KEY");
        List<Restriction> restrictions = new ArrayList<>();
        restrictions.add(new Restriction(
                "without a primary key",
                written(table -> needsKeys && lacksPrimaryKey(table)),
                "give each a primary key on the upstream, %sand 'drainer recopy' those that the node has already"
                        .formatted(sides.takeInvisibleKeys() ? "as with " + ADD_KEY + ", " : "")));
        restrictions.add(
                new Restriction(
                        "outside InnoDB",
                        written(table -> !"InnoDB".equals(engine(table))),
                        "convert each with ALTER TABLE ... ENGINE = InnoDB, on the downstream if it is there and on the upstream if not"));
        if (member.filter(GroupMember::refusesCascades).isPresent()) {
            restrictions.add(new Restriction(
                    "with a cascading foreign key, while it has several primaries",
                    written(this::hasCascade),
                    "run SELECT group_replication_switch_to_single_primary_mode() on the downstream"));
        }
        restrictions.removeIf(restriction -> restriction.tables().isEmpty());
        if (!restrictions.isEmpty()) {
            return against(restrictions);
        }
        return galera
                ? untested("a Galera cluster")
                : Verdict.pass("the downstream's cluster takes rows in every table");
    }

    /** The node cannot ask such a member to catch up with the others, and its named locks hold on one member only. */
    private static Verdict untested(String cluster) {
        return Verdict.warn(
                "the downstream is in %s, and moving a node from one of its members to another is untested"
                        .formatted(cluster),
                "keep [syncer.to] on one member, and stop the node before you name another");
    }

    private boolean lacksPrimaryKey(TableOutline table) {
        return isFromUpstream(table) ? table.lacksPrimaryKeyUpstream() : table.lacksPrimaryKeyDownstream();
    }

    private Verdict against(List<Restriction> restrictions) {
        List<String> problems = new ArrayList<>();
        List<String> remedies = new ArrayList<>();
        for (Restriction restriction : restrictions) {
            Set<TableName> targets = TableOutline.targetsWhere(restriction.tables(), any -> true);
            problems.add(restriction.reason() + ": " + Phrases.list(targets));
            remedies.add(restriction.remedy());
        }
        String message = "the downstream's cluster takes no rows in tables " + String.join("; nor in those ", problems);
        String fix = String.join("; ", remedies) + "; or leave those tables out with [[syncer.ignore-table]]";
        boolean mayBeMended = restrictions.stream()
                .flatMap(restriction -> restriction.tables().stream())
                .allMatch(this::awaitsDdl);
        return mayBeMended
                ? Verdict.warn(message + "; DDL that is still to come may mend that", fix)
                : Verdict.fail(message, fix);
    }

    private boolean awaitsDdl(TableOutline table) {
        return !isFromUpstream(table) && sides.backlog().onAny(List.of(table.source())) == Backlog.Answer.PENDING;
    }

    private List<TableOutline> written(Predicate<TableOutline> refused) {
        return tables.stream()
                .filter(table ->
                        !engine(table).isEmpty() && Engine.named(engine(table)).holdsRows())
                .filter(refused)
                .toList();
    }

    /** Whether the downstream has yet to get the upstream's definition. */
    private boolean isFromUpstream(TableOutline table) {
        return !table.seenDownstream() || sides.copyReplaces(table.source(), table.target());
    }

    /** Empty if neither side shows the table. */
    private String engine(TableOutline table) {
        return Strings.nullToEmpty(isFromUpstream(table) ? table.upstreamEngine() : table.downstreamEngine());
    }

    private boolean hasCascade(TableOutline table) {
        boolean upstream = isFromUpstream(table);
        CheckedServer server = upstream ? sides.requireUpstream() : sides.downstream();
        TableName child = server.fold(upstream ? table.source() : table.target());
        return server.foreignKeys().stream()
                .filter(ForeignKey::acts)
                .anyMatch(key -> key.child().equals(child));
    }
}
