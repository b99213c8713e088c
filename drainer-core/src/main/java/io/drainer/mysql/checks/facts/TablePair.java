package io.drainer.mysql.checks.facts;

import com.google.common.collect.Lists;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.Tasks;
import io.drainer.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A table that rows are written to, with its present definition on each side. One is null if the table is not there, or
 * if the account may not read all of it.
 */
public record TablePair(
        TableName source,
        TableName target,
        @Nullable TableDefinition upstream,
        @Nullable TableDefinition downstream) {

    /** With the widest tables that InnoDB allows, this many take some tens of megabytes while they are read. */
    private static final int TABLES_AT_ONCE = 50;

    /** Shows the visitor every pair, and keeps only its outline: all definitions together may not fit into the heap. */
    public static List<TableOutline> readEach(Sides sides, Consumer<TablePair> visitor) {
        CheckedServer upstream = sides.upstream();
        List<TableOutline> outlines = new ArrayList<>();
        for (List<Inventory.Member> members : Lists.partition(sides.inventory().written(), TABLES_AT_ONCE)) {
            // The two servers work at the same time.
            CompletableFuture<Map<TableName, TableDefinition>> reading =
                    CompletableFuture.supplyAsync(() -> upstream == null
                            ? Map.of()
                            : upstream.definitions(Lists.transform(members, Inventory.Member::source)));
            Map<TableName, TableDefinition> targets;
            try {
                targets = sides.downstream().definitions(Lists.transform(members, Inventory.Member::target));
            } finally {
                // Later checks use the upstream's connection, even if this one fails.
                reading.exceptionally(failure -> Map.of()).join();
            }
            Map<TableName, TableDefinition> sources = Tasks.join(reading);
            for (Inventory.Member member : members) {
                TablePair pair = new TablePair(
                        member.source(), member.target(), sources.get(member.source()), targets.get(member.target()));
                visitor.accept(pair);
                outlines.add(TableOutline.of(pair));
            }
        }
        return outlines;
    }
}
