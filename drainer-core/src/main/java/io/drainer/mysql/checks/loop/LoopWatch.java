package io.drainer.mysql.checks.loop;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.model.error.Tasks;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.checks.facts.Inventory.Member;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Trait;
import io.drainer.spi.check.Verdict;
import io.drainer.spi.check.Watch;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a running node's {@link FlowLocks} up to date, as tables and other nodes come and go. It also stops the node if a
 * loop closes that the check at its start could not see, as when two nodes start at the same moment.
 */
public final class LoopWatch implements Watch {
    private static final Logger LOG = LoggerFactory.getLogger(LoopWatch.class);

    /** The pause between two looks begins with a second, since two nodes that start together are the likeliest loop. */
    private static final int LONGEST_PAUSE_SECONDS = 5;

    private static final String TABLE_STATEMENTS =
            "SHOW GLOBAL STATUS WHERE Variable_name IN ('Com_create_table', 'Com_rename_table', 'Com_alter_table')";
    /** On a server whose tables change all the time, the watch spends at most a twentieth of its time on listing them. */
    private static final int LISTING_SHARE = 20;

    private final Filter filter;
    private final Consumer<Verdict> onLoop;
    private final CountDownLatch closed = new CountDownLatch(1);

    // The rest belongs to the watch's thread.
    private final LockHolder upstream;
    private final LockHolder downstream;
    private Inventory inventory = Inventory.NOTHING;
    private List<String> listedAt = List.of();
    private long nextListing = System.nanoTime();

    /** The downstream's locks that say where this node takes its rows from. */
    private Set<String> own = Set.of();

    /** The upstream's locks that say which tables this node takes. */
    private Set<String> sources = Set.of();

    /** The downstream's locks that say where other nodes have taken those rows from. */
    private Set<String> relayed = Set.of();

    private LoopWatch(Endpoint source, Endpoint target, Filter filter, Consumer<Verdict> onLoop) {
        this.upstream = new LockHolder("upstream", source);
        this.downstream = new LockHolder("downstream", target);
        this.filter = filter;
        this.onLoop = onLoop;
    }

    public static LoopWatch start(Endpoint source, Endpoint target, Filter filter, Consumer<Verdict> onLoop) {
        LoopWatch watch = new LoopWatch(source, target, filter, onLoop);
        Tasks.daemons("loop-watch").newThread(watch::run).start();
        return watch;
    }

    private void run() {
        try (upstream;
                downstream) {
            // The first pause keeps this work out of the node's start, and out of a short run altogether.
            int pause = 1;
            while (!Uninterruptibles.awaitUninterruptibly(closed, Duration.ofSeconds(pause)) && step()) {
                pause = Math.min(pause + 1, LONGEST_PAUSE_SECONDS);
            }
        }
    }

    /** Returns whether to go on. Outages are for the receiver and the applier to report. */
    private boolean step() {
        try {
            CheckedServer written = downstream.server();
            // Without a binlog, the downstream is the end of every chain.
            if (!written.has(Trait.BINLOG)
                    || !written.isOn("log_bin")
                    || !downstream.leavesRoom()
                    || !survey(written)) {
                return false;
            }
            downstream.hold(Sets.union(own, relayed));
        } catch (OutageException | DrainerException e) {
            LOG.debug("The watch for loops has lost the downstream", e);
            downstream.close();
        }
        return true;
    }

    /** With the upstream down, what was last seen still holds, since the node applies its relay log. */
    private boolean survey(CheckedServer written) {
        try {
            CheckedServer read = upstream.server();
            if (!upstream.leavesRoom()) {
                return false;
            }
            listTables(read, written);
            upstream.hold(sources);
            List<String> origins = FlowLocks.origins(read);
            Verdict verdict = new LoopCheck(read, written, inventory, filter).byNodes(origins);
            if (verdict.failed()) {
                onLoop.accept(verdict);
            }
            relayed = relayedFrom(origins, read, written);
        } catch (OutageException | DrainerException e) {
            LOG.debug("The watch for loops has lost the upstream", e);
            upstream.close();
            // Another server may answer next.
            listedAt = List.of();
        }
        return true;
    }

    private void listTables(CheckedServer read, CheckedServer written) {
        List<String> statements = read.session().list(TABLE_STATEMENTS, row -> row.getString(2));
        long began = System.nanoTime();
        if (statements.equals(listedAt) || began - nextListing < 0) {
            return;
        }
        inventory = Inventory.of(read, filter);
        listedAt = statements;
        nextListing = began + (System.nanoTime() - began) * LISTING_SHARE;
        String origin = FlowLocks.idOf(read);
        own = new LinkedHashSet<>();
        sources = new LinkedHashSet<>();
        for (Member member : inventory.written()) {
            TableName table = written.fold(member.target());
            own.add(FlowLocks.exact(origin, read.fold(member.source()), table));
            own.add(FlowLocks.direct(origin, table));
            sources.add(FlowLocks.read(read.fold(member.source())));
        }
        own.addAll(FlowLocks.announcing(origin));
    }

    private Set<String> relayedFrom(List<String> origins, CheckedServer read, CheckedServer written) {
        Set<String> locks = new LinkedHashSet<>();
        List<Member> members = inventory.written();
        for (String origin : origins) {
            for (Member member : Iterables.concat(
                    FlowLocks.whoseLockIsHeld(
                            read, members, each -> FlowLocks.direct(origin, read.fold(each.source()))),
                    FlowLocks.whoseLockIsHeld(
                            read, members, each -> FlowLocks.relayed(origin, read.fold(each.source()))))) {
                locks.add(FlowLocks.relayed(origin, written.fold(member.target())));
                locks.addAll(FlowLocks.announcing(origin));
            }
        }
        return locks;
    }

    @Override
    public void close() {
        closed.countDown();
    }
}
