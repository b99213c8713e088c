package io.drainer.mysql.checks.server;

import io.drainer.mapping.Filter;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.spi.Check;
import io.drainer.spi.Verdict;

/** A node that writes into its own upstream reads its writes back. Two addresses can lead to one server. */
public record SameServerCheck(CheckedServer upstream, CheckedServer downstream, Inventory inventory, Filter filter)
        implements Check {
    @Override
    public Verdict judge() {
        if (!upstream.identity().equals(downstream.identity())) {
            return Verdict.pass("the upstream and the downstream are two servers");
        }
        String message = "%s and %s are the same server, %s"
                .formatted(upstream.name(), downstream.name(), upstream.variable("server_uuid"));
        String fix = "correct host and port under [source] or [syncer.to]";
        return routesOutOfTheFilter()
                ? Verdict.warn(
                        message + "; the routes keep the node from reading its own rows",
                        fix + ", unless that is meant")
                : Verdict.fail(message + ", so the node would apply its own writes again", fix);
    }

    private boolean routesOutOfTheFilter() {
        return !inventory.databases().isEmpty()
                && inventory.members().stream().map(Inventory.Member::target).noneMatch(filter::includes)
                && inventory.databases().stream()
                        .filter(filter::takesDatabaseWhole)
                        .map(filter::routeDatabase)
                        .noneMatch(filter::takesDatabaseWhole);
    }
}
