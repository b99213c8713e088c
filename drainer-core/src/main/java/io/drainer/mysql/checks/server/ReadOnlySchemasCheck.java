package io.drainer.mysql.checks.server;

import com.google.common.collect.Sets;
import io.drainer.model.error.Phrases;
import io.drainer.mysql.checks.Wording;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.checks.facts.Startup;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.Check;
import io.drainer.spi.Verdict;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A database that is READ ONLY downstream makes the node wait, as a read-only server does. That is in order where it has
 * only repeated what was done upstream.
 */
public record ReadOnlySchemasCheck(
        @Nullable CheckedServer upstream, CheckedServer downstream, Inventory inventory, Startup startup)
        implements Check {
    @Override
    public Verdict judge() {
        Set<String> frozen = readOnly(downstream);
        Set<String> frozenUpstream = upstream == null || frozen.isEmpty() ? Set.of() : readOnly(upstream);
        Set<String> blocked = new TreeSet<>(Sets.intersection(frozen, Set.of(StoreCheck.SCHEMA.schema())));
        for (Inventory.Member member : inventory.members()) {
            if (frozen.contains(downstream.fold(member.target().schema()))
                    && (startup.awaitsCopy(member.source())
                            || !frozenUpstream.contains(member.source().schema()))) {
                blocked.add(member.target().schema());
            }
        }
        if (blocked.isEmpty()) {
            return Verdict.pass("no database that the node writes is read-only");
        }
        String message =
                "the node would wait, since these databases are READ ONLY downstream: " + Phrases.list(blocked);
        String fix = Wording.sql(
                blocked.stream()
                        .map(name -> "ALTER DATABASE %s READ ONLY = 0".formatted(SqlText.quote(name)))
                        .toList(),
                "on the downstream");
        return Verdict.warn(message, fix);
    }

    static Set<String> readOnly(CheckedServer server) {
        return Set.copyOf(server.tryList(
                        "SELECT schema_name FROM information_schema.schemata_extensions WHERE options LIKE '%READ ONLY=1%'",
                        row -> row.getString(1))
                .orElse(List.of()));
    }
}
