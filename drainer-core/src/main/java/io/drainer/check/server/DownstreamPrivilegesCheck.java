package io.drainer.check.server;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import io.drainer.check.Check;
import io.drainer.check.Verdict;
import io.drainer.check.facts.Creations;
import io.drainer.check.facts.Inventory;
import io.drainer.check.facts.Server;
import io.drainer.check.facts.Startup;
import io.drainer.checkpoint.TableName;
import io.drainer.filter.Filter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Without the privileges for rows and for the checkpoint a node stops at once. Of those for DDL, it is sure
 * to need only what its {@link Creations} take.
 *
 * @param holdsStore whether checkpoints are written to this server, with this account
 * @param creations null without a MySQL upstream to ask
 */
public record DownstreamPrivilegesCheck(
        Server downstream,
        Inventory inventory,
        Filter filter,
        boolean syncDdl,
        boolean holdsStore,
        Startup startup,
        @Nullable Creations creations)
        implements Check {
    private static final ImmutableList<String> ROWS = ImmutableList.of("SELECT", "INSERT", "UPDATE", "DELETE");
    private static final ImmutableList<String> TABLE_DDL =
            ImmutableList.of("CREATE", "ALTER", "DROP", "INDEX", "REFERENCES", "CREATE VIEW", "SHOW VIEW");
    private static final ImmutableList<String> PROGRAM_DDL =
            ImmutableList.of("CREATE ROUTINE", "ALTER ROUTINE", "EVENT");

    @Override
    public Verdict judge() {
        PrivilegeNeeds needs = new PrivilegeNeeds(downstream.grants(), "downstream");
        inventory.written().forEach(member -> needs.require(ROWS, member.target()));
        if (creations != null) {
            requireFor(creations, needs);
        }
        for (Inventory.Member member : inventory.members()) {
            if (startup.awaitsCopy(member.source())) {
                // A copy begins by emptying or dropping what it finds.
                needs.require(List.of("DROP"), member.target());
            }
            wantDdl(needs, TABLE_DDL, member.target());
        }
        for (String database : Sets.filter(inventory.databases(), filter::takesDatabaseWhole)) {
            TableName target = new TableName(filter.routeDatabase(database), "");
            needs.want(ROWS, target, "for new tables");
            wantDdl(needs, TABLE_DDL, target);
            if (!downstream.version().isTidb()) {
                wantDdl(needs, PROGRAM_DDL, target);
            }
        }
        if (holdsStore) {
            StoreCheck.requirePrivileges(downstream, needs);
        }
        if (syncDdl) {
            needs.want(
                    List.of("SELECT", "INSERT", "CREATE", "ALTER", "DROP"),
                    StoreCheck.SCHEMA,
                    "for a RENAME that swaps tables");
        }
        return needs.verdict();
    }

    private void wantDdl(PrivilegeNeeds needs, List<String> privileges, TableName on) {
        if (syncDdl) {
            needs.want(privileges, on, "for DDL");
        }
    }

    private void requireFor(Creations all, PrivilegeNeeds needs) {
        for (Creations.Creation creation : all.candidates()) {
            List<String> privileges = switch (creation.kind()) {
                case DATABASE -> List.of("CREATE");
                case TABLE -> all.hasForeignKeys(creation) ? List.of("CREATE", "REFERENCES") : List.of("CREATE");
                case VIEW -> List.of("CREATE VIEW", "SHOW VIEW", "SELECT");
                case FUNCTION, PROCEDURE ->
                    creation.copied() ? List.of("CREATE ROUTINE", "ALTER ROUTINE") : List.of("CREATE ROUTINE");
                case EVENT -> List.of("EVENT");
            };
            // A routine may have a table's name, but not its grants.
            TableName on = creation.kind() == Creations.Kind.TABLE || creation.kind() == Creations.Kind.VIEW
                    ? creation.target()
                    : new TableName(creation.target().schema(), "");
            if (all.holdsUpTheStart(creation)
                    && !downstream.grants().lacking(privileges, on).isEmpty()
                    && all.isComing(creation)) {
                needs.require(privileges, on);
            }
        }
    }
}
