package io.drainer.mysql.checks.loop;

import io.drainer.mapping.Filter;
import io.drainer.model.error.Phrases;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.checks.facts.Inventory.Member;
import io.drainer.mysql.checks.facts.ReplicaChannel;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Verdict;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A node's writes are logged like any others. If they find their way back to its upstream, it applies them again, for ever. */
public record LoopCheck(CheckedServer upstream, CheckedServer downstream, Inventory inventory, Filter filter)
        implements Check {
    @Override
    public Verdict judge() {
        Verdict byNodes = byNodes(FlowLocks.origins(upstream));
        List<Member> returning = inventory.written().stream()
                .filter(member -> filter.takesRows(member.target()))
                .toList();
        List<String> stops = byNodes.failed() || returning.isEmpty() ? List.of() : stopsOfChannelsBack();
        if (stops.isEmpty()) {
            return byNodes;
        }
        return Verdict.fail(
                "%s is a replica of %s, so what the node writes to %s would come back to it in a loop"
                        .formatted(upstream.name(), downstream.name(), sources(returning)),
                Fixes.sql(
                        stops,
                        "on the upstream (on a hosted server, with its provider's procedure or console), if the node is to take its place; then start the node at a later position"));
    }

    /** The statements that stop the channels by which the upstream is a replica of the downstream. */
    private List<String> stopsOfChannelsBack() {
        return ReplicaChannel.of(upstream).stream()
                .filter(channel -> channel.running() && !channel.filtered() && channel.readsFrom(downstream))
                .map(ReplicaChannel::stop)
                .distinct()
                .toList();
    }

    /** Judges by the {@linkplain FlowLocks#origins origins} of the upstream's rows. */
    Verdict byNodes(List<String> origins) {
        String origin = FlowLocks.idOf(downstream);
        List<Member> members = origins.contains(origin) ? inventory.written() : List.of();
        Set<Member> looping = new LinkedHashSet<>(FlowLocks.whoseLockIsHeld(
                upstream,
                members,
                member -> FlowLocks.exact(origin, downstream.fold(member.target()), upstream.fold(member.source()))));
        // Within one server, every chain of nodes passes through it.
        if (!origin.equals(FlowLocks.idOf(upstream))) {
            List<Member> returning = FlowLocks.whoseLockIsHeld(
                    upstream, members, member -> FlowLocks.relayed(origin, upstream.fold(member.source())));
            // A chain may end on the server where it began, in a table that no node takes.
            looping.addAll(FlowLocks.whoseLockIsHeld(
                    downstream, returning, member -> FlowLocks.read(downstream.fold(member.target()))));
        }
        return looping.isEmpty()
                ? Verdict.pass("no running node brings this one's rows back to its upstream")
                : Verdict.fail(
                        "running nodes bring rows from %s to %s of %s, and this node would close the loop, in which each change is applied again and again"
                                .formatted(downstream.name(), sources(looping), upstream.name()),
                        "stop the node that writes those tables for good, and start this one at a position after its last write; or leave those tables out of the filter");
    }

    private static String sources(Collection<Member> members) {
        return Phrases.list(members.stream().map(Member::source).toList());
    }
}
