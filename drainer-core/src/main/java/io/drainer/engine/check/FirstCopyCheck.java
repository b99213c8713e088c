package io.drainer.engine.check;

import io.drainer.engine.node.NodeParts;
import io.drainer.engine.node.Scope;
import io.drainer.model.error.Phrases;
import io.drainer.spi.Check;
import io.drainer.spi.Verdict;
import io.drainer.state.StartPoint;

/** A copy never overwrites rows. */
public record FirstCopyCheck(NodeParts node, StartPoint start) implements Check {
    @Override
    public Verdict judge() {
        new Scope(node).requireRoomForCopy(start);
        long tables = start.state().copy().pending().stream()
                .filter(name -> !name.table().isEmpty())
                .count();
        return Verdict.pass(Phrases.count(tables, "table") + " will be copied, and no row is in the way");
    }
}
