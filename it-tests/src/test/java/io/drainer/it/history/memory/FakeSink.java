package io.drainer.it.history.memory;

import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.it.history.Baton;
import io.drainer.spi.TableConnection;
import io.drainer.spi.TableSink;
import io.drainer.spi.check.DownstreamChecks;
import io.drainer.spi.check.LogChecks;
import io.drainer.spi.check.RowFormat;
import io.drainer.spi.check.Verdict;
import io.drainer.spi.copy.TargetCatalog;
import java.util.Optional;

/** The way of one process to the fake downstream. */
record FakeSink(FakeDownstream server, Baton baton) implements TableSink {
    @Override
    public String location() {
        return "the fake downstream";
    }

    @Override
    public TableName claimName(TableName table) {
        return table;
    }

    @Override
    public Optional<Checkpoint> lastMark(NodeId node) {
        server.dial();
        return Optional.ofNullable(server.marks.get(node)).map(FakeDownstream.Mark::checkpoint);
    }

    @Override
    public TableConnection connect(NodeId node) {
        return server.connect(new FakeConnection(server, node, baton));
    }

    @Override
    public TableConnection connectForCopy(NodeId node, int slot) {
        return server.connectForCopy(new FakeConnection(server, node, baton), slot);
    }

    @Override
    public TargetCatalog catalog() {
        return new FakeTargetCatalog(server);
    }

    @Override
    public void eraseMark(NodeId node) {
        server.dial();
        server.marks.remove(node);
    }

    @Override
    public DownstreamChecks checks() {
        return new LogChecks(RowFormat.FOR_TABLES, () -> Verdict.pass("it is in memory"));
    }
}
