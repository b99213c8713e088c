package io.drainer.mysql.checks.server;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Multimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.statement.Ddl;
import io.drainer.model.table.ForeignKey;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Creations;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.server.Trait;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Verdict;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Without the privileges for rows and for the checkpoint a node stops at once. Of those for DDL, it is sure
 * to need only what its {@link Creations} and its backlog take.
 *
 * @param creations null without a MySQL upstream to ask, or if none of them matters yet
 */
public record DownstreamPrivilegesCheck(
        Sides sides, @Nullable Creations creations) implements Check {
    private static final ImmutableList<String> TABLE_DDL =
            ImmutableList.of("CREATE", "ALTER", "DROP", "INDEX", "REFERENCES", "CREATE VIEW", "SHOW VIEW");
    private static final ImmutableList<String> PROGRAM_DDL =
            ImmutableList.of("CREATE ROUTINE", "ALTER ROUTINE", "EVENT");

    @Override
    public Verdict judge() {
        Filter filter = sides.filter();
        CheckedServer downstream = sides.downstream();
        PrivilegeNeeds needs = new PrivilegeNeeds(downstream);
        sides.inventory().written().forEach(member -> needs.require(PrivilegeNeeds.ROWS, member.target()));
        if (creations != null) {
            requireFor(creations, needs);
        }
        for (Inventory.Member member : sides.inventory().members()) {
            if (sides.startup().awaitsCopy(member.target())) {
                // A copy begins by emptying or dropping what it finds.
                needs.require(List.of("DROP"), member.target());
            }
            wantDdl(needs, TABLE_DDL, member.target());
        }
        for (String database : Sets.filter(sides.inventory().databases(), filter::takesDatabaseWhole)) {
            TableName target = new TableName(filter.routeDatabase(database), "");
            needs.want(PrivilegeNeeds.ROWS, target, "for new tables");
            wantDdl(needs, TABLE_DDL, target);
            if (downstream.has(Trait.STORED_PROGRAMS)) {
                wantDdl(needs, PROGRAM_DDL, target);
            }
        }
        if (creations != null && needs.wantsAny()) {
            DdlPrivileges.of(creations.backlog(), downstream.has(Trait.STORED_PROGRAMS))
                    .asMap()
                    .forEach((on, privileges) -> needs.require(List.copyOf(privileges), on, "for DDL in the backlog"));
        }
        StoreCheck.requirePrivileges(
                downstream, sides.startup().store().joinsTransactions() ? StoreCheck.STORE : StoreCheck.MARKS, needs);
        if (sides.syncsDdl()) {
            List<String> privileges = List.of("SELECT", "INSERT", "CREATE", "ALTER", "DROP");
            needs.want(privileges, StoreCheck.SCHEMA, "for a RENAME of several tables");
            if (creations != null
                    && needs.wantsAny()
                    && creations.backlog().stream().anyMatch(this::movesMarker)) {
                needs.require(privileges, StoreCheck.SCHEMA, "for a RENAME in the backlog");
            }
        }
        return needs.verdict();
    }

    private boolean movesMarker(Ddl ddl) {
        CheckedServer downstream = sides.downstream();
        return ddl instanceof Ddl.Rename rename
                && rename.mayLeaveNoTrace(downstream::fold, downstream.has(Trait.CRASH_SAFE_RENAME));
    }

    private void wantDdl(PrivilegeNeeds needs, List<String> privileges, TableName on) {
        if (sides.syncsDdl()) {
            needs.want(privileges, on, "for DDL");
        }
    }

    private void requireFor(Creations all, PrivilegeNeeds needs) {
        CheckedServer upstream = sides.requireUpstream();
        Supplier<Multimap<TableName, ForeignKey>> keys =
                Suppliers.memoize(() -> Multimaps.index(upstream.foreignKeys(), ForeignKey::child));
        for (Creations.Creation creation : all.candidates()) {
            BiConsumer<TableName, List<String>> need = (on, privileges) -> {
                if (!sides.downstream().grants().lacking(privileges, on).isEmpty() && all.isComing(creation)) {
                    needs.require(privileges, on);
                }
            };
            // A routine may have a table's name, but not its grants.
            TableName database = new TableName(creation.target().schema(), "");
            switch (creation.kind()) {
                case DATABASE -> need.accept(database, List.of("CREATE"));
                case TABLE -> {
                    need.accept(creation.target(), creation.copied() ? List.of("CREATE", "ALTER") : List.of("CREATE"));
                    for (ForeignKey key : keys.get().get(upstream.fold(creation.source()))) {
                        need.accept(sides.filter().route(key.parent()), List.of("REFERENCES"));
                    }
                }
                case VIEW -> need.accept(creation.target(), List.of("CREATE VIEW", "SHOW VIEW", "SELECT"));
                case FUNCTION, PROCEDURE, PACKAGE, PACKAGE_BODY ->
                    need.accept(
                            database,
                            creation.copied() ? List.of("CREATE ROUTINE", "ALTER ROUTINE") : List.of("CREATE ROUTINE"));
                case EVENT -> need.accept(database, List.of("EVENT"));
            }
        }
    }
}
