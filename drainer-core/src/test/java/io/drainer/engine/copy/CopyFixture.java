package io.drainer.engine.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import com.google.common.util.concurrent.MoreExecutors;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.InMemoryCheckpointStore;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.CopyRules;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.ddl.MySqlDialect;
import io.drainer.spi.ContentionException;
import io.drainer.spi.Ownership;
import io.drainer.spi.TableSession;
import io.drainer.state.Journal;
import io.drainer.state.ResumeState;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;

/** A copier between two fakes, with no threads, and a clock that moves a quarter of a second with every step. */
abstract class CopyFixture {
    private static final int MOST_STEPS = 100;

    final FakeReader upstream = new FakeReader();
    final FakeTargets downstream = new FakeTargets();
    final List<FilterSettings.MigrateRule> rules = new ArrayList<>();
    final List<String> ignoredSchemas = new ArrayList<>();
    boolean partialColumns;
    Supplier<ExecutorService> executor = MoreExecutors::newDirectExecutorService;
    final CheckpointStore store = new InMemoryCheckpointStore(InstantSource.fixed(Instant.EPOCH));
    final Ownership ownership;
    final TableSession session;
    private Duration elapsed = Duration.ZERO;

    CopyFixture() {
        Lease lease = store.acquire(new NodeId("ours"), 0, "a test");
        Journal.create(store, lease, ResumeState.at(Progress.at("fake", new CommitTimestamp(1))));
        ownership = new Ownership(store, lease, "a test");
        session = new TableSession(ownership, downstream, downstream.connect(lease.node()));
    }

    Copier copier() {
        Ticker ticker = new Ticker() {
            @Override
            public long read() {
                return elapsed.toNanos();
            }
        };
        Filter filter = new Filter(
                new FilterSettings(List.of(), List.of(), ignoredSchemas, List.of(), rules, false, true),
                new MySqlDialect());
        return new Copier(
                upstream,
                new CopyRules(filter, partialColumns),
                downstream,
                new CopyThreads(executor, ticker, Duration.ZERO),
                Set.of());
    }

    void route(String tables, String target) {
        TableName to = FakeServer.name(target);
        rules.add(new FilterSettings.MigrateRule(
                new FilterSettings.TablePattern("shop", tables),
                new FilterSettings.TablePattern(to.schema(), to.table()),
                List.of()));
    }

    void ignore(String event, String table) {
        rules.add(new FilterSettings.MigrateRule(
                new FilterSettings.TablePattern("shop", table),
                null,
                List.of(new FilterSettings.EventRule(List.of(event), List.of()))));
    }

    /** Makes these targets pending as a first start does, so that a table which is there already is kept. */
    void add(String... targets) {
        session.save(copier().adding(session.copyState(), FakeServer.names(targets), Set.of()));
    }

    /** Makes these targets pending as a repair does: they are the node's, and their definitions are replaced. */
    void restart(String... targets) {
        session.ownClaims().require(FakeServer.names(targets));
        session.save(session.copyState().restarting(FakeServer.names(targets)));
    }

    void copy() {
        try (CopyRun run = copier().start(session)) {
            for (int step = 0; !session.copyState().pending().isEmpty(); step++) {
                assertThat(step).as("steps of the copy").isLessThan(MOST_STEPS);
                step(run);
            }
        }
    }

    void step(CopyRun run) {
        elapsed = elapsed.plusMillis(250);
        run.step();
    }

    static void assertRefused(ErrorCode code, Runnable work, String... words) {
        assertThatThrownBy(work::run)
                .isInstanceOfSatisfying(
                        DrainerException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(code))
                .hasMessageContainingAll(words);
    }

    static Runnable contention() {
        return () -> {
            throw new ContentionException("it is in use");
        };
    }
}
