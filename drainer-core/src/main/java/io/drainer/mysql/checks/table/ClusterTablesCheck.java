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
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Group Replication, and Percona XtraDB Cluster in its strict mode, create any table but take rows only in one that is
 * InnoDB and has a primary key. A group with several primaries also refuses them where a foreign key cascades.
 */
public record ClusterTablesCheck(Sides sides, List<TableOutline> tables) implements Check {
    private static final Set<String> STRICT_MODES = Set.of("ENFORCING", "MASTER");
    private static final String ADD_KEY =
            "ALTER TABLE ... ADD my_row_id BIGINT UNSIGNED AUTO_INCREMENT INVISIBLE PRIMARY KEY";

    /** What the cluster refuses, in which tables, and the way out. */
    private record Restriction(String reason, List<TableOutline> tables, String remedy) {}

    @Override
    public Verdict judge() {
        CheckedServer downstream = sides.downstream();
        Optional<GroupMember> member = GroupMember.of(downstream.session());
        if (member.isEmpty() && !STRICT_MODES.contains(downstream.catalog().global("pxc_strict_mode"))) {
            return Verdict.pass("the downstream is in no cluster that restricts its tables");
        }
        List<Restriction> restrictions = new ArrayList<>();
        restrictions.add(new Restriction(
                "without a primary key",
                written(table ->
                        isFromUpstream(table) ? table.lacksPrimaryKeyUpstream() : table.lacksPrimaryKeyDownstream()),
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
        return restrictions.isEmpty()
                ? Verdict.pass("the downstream's cluster takes rows in every table")
                : against(restrictions);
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
