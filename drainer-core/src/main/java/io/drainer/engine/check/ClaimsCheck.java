package io.drainer.engine.check;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.node.NodeParts;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.spi.Check;
import io.drainer.spi.LogSink;
import io.drainer.spi.Verdict;
import io.drainer.state.Claims;
import java.util.Map;
import java.util.Set;

/** One node-id writes each downstream table. */
public record ClaimsCheck(NodeParts node, Inventory inventory) implements Check {
    @Override
    public Verdict judge() {
        if (node.sink() instanceof LogSink) {
            return Verdict.pass("this downstream has no tables to claim");
        }
        Set<TableName> targets = inventory.members().stream()
                .map(member -> node.sink().claimName(member.target()))
                .collect(toImmutableSet());
        Map<TableName, NodeId> holders = Claims.heldByOthers(node.store().claims(), node.id(), targets);
        return holders.isEmpty()
                ? Verdict.pass("no other node has claimed a table of this one")
                : Verdict.fail(Claims.overlap(node.id(), holders));
    }
}
