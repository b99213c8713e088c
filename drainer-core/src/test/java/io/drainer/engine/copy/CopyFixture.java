package io.drainer.engine.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import com.google.common.util.concurrent.MoreExecutors;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.CopyRules;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.ddl.MySqlDialect;
import io.drainer.spi.copy.ContentionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** A copier between two fakes, with no threads, and a clock that moves a quarter of a second with every step. */
abstract class CopyFixture {
    private static final int MOST_STEPS = 100;

    final FakeReader upstream = new FakeReader();
    final FakeTargets downstream = new FakeTargets();
    final List<FilterSettings.MigrateRule> rules = new ArrayList<>();
    final List<String> ignoredSchemas = new ArrayList<>();
    boolean partialColumns;
    Supplier<ExecutorService> executor = MoreExecutors::newDirectExecutorService;
    private Duration elapsed = Duration.ZERO;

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
                UnaryOperator.identity(),
                new CopyThreads(executor, ticker, Duration.ZERO));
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
        downstream.state = copier().adding(downstream.state, FakeServer.names(targets), Set.of());
    }

    /** Makes these targets pending as a repair does: they are the node's, and their definitions are replaced. */
    void restart(String... targets) {
        downstream.claim(FakeServer.names(targets));
        downstream.state = downstream.state.restarting(FakeServer.names(targets));
    }

    void copy() {
        try (CopyRun run = copier().start(downstream)) {
            for (int step = 0; !downstream.state.pending().isEmpty(); step++) {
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
