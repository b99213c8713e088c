package io.drainer.it.exact;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.GenerationMode;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;

/**
 * Generated schemas, rows and DDL end equal, wherever batches end and the node crashes. A seed decides all of one run.
 * {@code -Ddrainer.workload.runs=500} makes more runs, and {@code -Ddrainer.workload.seed=N} starts at another seed.
 */
final class GeneratedWorkloadIT {
    private static final int ROUNDS = 3;
    private static final int ACTIONS_PER_ROUND = 60;

    private final MySqlServer upstream = SharedServers.upstream();
    private final MySqlServer downstream = SharedServers.downstream();

    @Provide
    Arbitrary<Integer> seeds() {
        int first = Integer.getInteger("drainer.workload.seed", 1);
        return Arbitraries.integers().between(first, first + Integer.getInteger("drainer.workload.runs", 8) - 1);
    }

    @Property(generation = GenerationMode.EXHAUSTIVE, shrinking = ShrinkingMode.OFF)
    void bothSidesEndEqual(@ForAll("seeds") int seed) throws SQLException, IOException {
        String database = SharedServers.uniqueName("generated");
        try (LocalNode node = new LocalNode(upstream, downstream, database);
                ClientSession session = new ClientSession(upstream)) {
            try {
                run(new Dice(seed), database, session, node);
            } catch (RuntimeException | AssertionError e) {
                Path script = Files.writeString(Path.of("target", "workload-" + seed + ".sql"), session.script());

                throw new AssertionError(
                        "Seed %d failed. The upstream ran %s".formatted(seed, script.toAbsolutePath()), e);
            }
        }
        upstream.execute("DROP DATABASE " + database);
        downstream.execute("DROP DATABASE IF EXISTS " + database);
    }

    private void run(Dice dice, String database, ClientSession session, LocalNode node) {
        session.attempt("CREATE DATABASE " + database + dice.pick("", " CHARACTER SET utf8mb4", " COLLATE latin1_bin"));
        session.attempt("USE " + database);
        session.attempt("SET sql_mode = 'ALLOW_INVALID_DATES'");
        node.overlapBatches();
        SchemaGenerator schema = new SchemaGenerator(dice, session);
        WriteGenerator writes = new WriteGenerator(dice, session, schema.tables());
        for (int count = dice.between(2, 4); count > 0; count--) {
            schema.createTable();
        }
        for (int round = 0; round < ROUNDS; round++) {
            for (int action = 0; action < ACTIONS_PER_ROUND; action++) {
                if (dice.oneIn(20)) {
                    schema.change();
                } else if (dice.oneIn(8)) {
                    writes.changeSetting();
                } else {
                    writes.transaction();
                }
            }
            replicate(dice, node);
            assertThat(Comparison.differences(upstream, downstream, database)).isEmpty();
        }
    }

    private static void replicate(Dice dice, LocalNode node) {
        node.batchRows(dice.pick(List.of(1, 3, 10, 20, 50, 10_000)));
        for (int crashes = dice.between(0, 2); crashes > 0; crashes--) {
            node.catchUpOrCrash(Crashes.atStep(dice.between(0, 40)));
            if (dice.oneIn(3)) {
                node.loseFolder();
            }
        }
        node.catchUp();
    }
}
