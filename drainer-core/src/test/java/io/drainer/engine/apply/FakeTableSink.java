package io.drainer.engine.apply;

import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.spi.TableConnection;
import io.drainer.spi.TableSink;
import io.drainer.spi.WriteMode;
import io.drainer.spi.check.DownstreamChecks;
import io.drainer.spi.copy.TargetCatalog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Tables whose rows are single numbers, kept in the order of their arrival, so that a lost or repeated one shows. */
final class FakeTableSink implements TableSink {
    final Map<TableName, List<Long>> rows = new HashMap<>();
    final Map<TableName, List<String>> columns = new HashMap<>();
    final Set<TableName> nonTransactional = new HashSet<>();
    final Set<TableName> sequences = new HashSet<>();
    final Set<TableName> emptiedByRestart = new HashSet<>();
    /** The text of each statement that has run. */
    final List<String> executed = new ArrayList<>();
    /** The mode in which each row was last sent. */
    final Map<Long, WriteMode> modes = new HashMap<>();

    Predicate<Long> refusesRow = row -> false;
    int mostRowsInOneWrite = Integer.MAX_VALUE;

    @Nullable
    RuntimeException refusalOfDdl;

    Optional<String> whyUnrepeatable = Optional.empty();
    /** Stands for the state of the schema. */
    int schemaVersion;

    int commits;
    int connections;
    int timesDefinitionsWereForgotten;

    @Nullable
    Checkpoint mark;

    final Steps steps;

    FakeTableSink(Steps steps) {
        this.steps = steps;
    }

    void create(TableName table, String... names) {
        rows.put(table, new ArrayList<>());
        columns.put(table, List.of(names));
    }

    @Override
    public TableConnection connect(NodeId node) {
        connections++;
        return new FakeTableConnection(this);
    }

    @Override
    public TableConnection connectForCopy(NodeId node, int slot) {
        return connect(node);
    }

    @Override
    public Optional<Checkpoint> lastMark(NodeId node) {
        return Optional.ofNullable(mark);
    }

    @Override
    public void eraseMark(NodeId node) {
        mark = null;
    }

    @Override
    public String location() {
        return "the fake tables";
    }

    @Override
    public TableName claimName(TableName table) {
        return table;
    }

    @Override
    public TargetCatalog catalog() {
        throw new AssertionError("the applier does not copy");
    }

    @Override
    public DownstreamChecks checks() {
        throw new AssertionError("the applier makes no checks");
    }
}
