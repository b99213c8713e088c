package io.drainer.it.history;

import com.google.common.base.Ticker;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.apply.Writers;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What all nodes of a history share: the servers, the machines and the time. */
final class Stage implements AutoCloseable {
    final History.Setup setup;
    final HistoryUpstream upstream;
    final HistoryDownstream downstream;
    final Tally tally;
    final UnaryOperator<Writers> writers;
    final Timeline timeline;
    final Promises promises;
    /** The nodes, each with the tables that its filter matches. */
    final Map<NodeId, List<TableName>> wanted = new LinkedHashMap<>();

    final List<Machine> machines =
            Stream.generate(Machine::new).limit(History.MACHINES).toList();
    final Ticker ticker = new Ticker() {
        @Override
        public long read() {
            return elapsed.toNanos();
        }
    };

    private final Set<Step.Side> down = EnumSet.noneOf(Step.Side.class);
    private final Random seeds;
    private Duration elapsed = Duration.ZERO;
    private int processes;

    Stage(
            History.Setup setup,
            HistoryUpstream upstream,
            HistoryDownstream downstream,
            Tally tally,
            UnaryOperator<Writers> writers) {
        this.writers = writers;
        this.seeds = new Random(setup.schedule());
        this.setup = setup;
        this.upstream = upstream;
        this.downstream = downstream;
        this.tally = tally;
        List<TableName> tables = IntStream.range(0, setup.tables())
                .mapToObj(table -> new TableName(downstream.database(), "t" + table))
                .toList();
        IntStream.range(0, setup.nodes())
                .forEach(node -> wanted.put(
                        new NodeId(downstream.database() + "-" + node),
                        IntStream.range(0, tables.size())
                                .filter(table -> setup.wants(node, table))
                                .mapToObj(tables::get)
                                .toList()));
        this.timeline = new Timeline(upstream, tables, tally);
        this.promises = new Promises(downstream, timeline, wanted, tally);
    }

    Instant now() {
        return Instant.EPOCH.plus(elapsed);
    }

    void pass(Duration time) {
        elapsed = elapsed.plus(time);
    }

    Baton newBaton() {
        return new Baton(new Random(seeds.nextLong()), this::pass);
    }

    String newOwner() {
        return "process " + ++processes;
    }

    Link linkTo(Step.Side side) {
        return side == Step.Side.UPSTREAM ? upstream : downstream;
    }

    boolean isDown(Step.Side side) {
        return down.contains(side);
    }

    void setDown(Step.Side side, boolean isDown) {
        if (isDown ? down.add(side) : down.remove(side)) {
            linkTo(side).setReachable(!isDown);
        }
    }

    /** Whether another node wants one of this node's tables. */
    boolean isContested(NodeId node) {
        return wanted.entrySet().stream()
                .anyMatch(other ->
                        !other.getKey().equals(node) && !Collections.disjoint(other.getValue(), wanted.get(node)));
    }

    @Override
    public void close() {
        machines.forEach(Machine::close);
    }
}
