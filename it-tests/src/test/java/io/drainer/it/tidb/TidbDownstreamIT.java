package io.drainer.it.tidb;

import static io.drainer.it.tidb.FakeTransaction.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Ticker;
import io.drainer.app.WiredNode;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.NodeId;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.ddl.MySqlDialect;
import io.drainer.mysql.sink.MySqlSink;
import io.drainer.mysql.sink.MySqlSinkSettings;
import io.drainer.spi.TableConnection;
import io.drainer.tidb.adopt.TsMap;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A node against {@link TidbFront}. */
class TidbDownstreamIT {
    private final MySqlServer server = SharedServers.downstream();
    private final String database = SharedServers.uniqueName("db");
    private final NodeId node = new NodeId(SharedServers.uniqueName("node"));
    private TidbFront tidb;
    private MySqlSink sink;

    @BeforeEach
    void startFront() throws IOException {
        server.execute(
                "CREATE DATABASE " + database,
                "CREATE TABLE " + database + ".jobs (job_id INT, table_name TEXT, state TEXT)");
        tidb = new TidbFront(server, database + ".jobs");
        sink = new MySqlSink(
                new MySqlSinkSettings(
                        tidb.endpoint(), Map.of("tidb_txn_mode", "optimistic"), false, Optional.empty(), Map.of()),
                new Filter(FilterSettings.EVERYTHING, new MySqlDialect()));
    }

    @AfterEach
    void stopFront() throws IOException {
        tidb.close();
    }

    @Test
    void aBatchOverTheSizeLimitIsRetriedSmaller(@TempDir Path folder) {
        try (FakeCluster cluster = FakeCluster.builder().start();
                Drainer drainer = cluster.drainer(folder, node.value(), server)
                        .set("syncer.db-type", "tidb")
                        .set("syncer.to.port", tidb.endpoint().port())) {
            cluster.ddl().createDatabase(database);
            FakeTidbTable table = cluster.ddl().createTable(database, "t", "id int", "body text", "primary key (id)");
            int rows = 0;
            // The checkpoint's own row can be the one too many.
            for (String statement : List.of("COMMIT", "UPDATE tidb_binlog")) {
                tidb.limitTransactions(5_000, statement);
                int refusals = tidb.refusals();
                for (int i = 0; i < 60; i++) {
                    cluster.begin().insert(table, row(rows++, "x".repeat(1000))).commit();
                }
                WiredNode.catchUp(drainer);
                assertThat(tidb.refusals()).isGreaterThan(refusals);
                assertThat(server.number("SELECT COUNT(*) FROM " + table)).isEqualTo(rows);
            }

            FakeTransaction updates = cluster.begin();
            IntStream.range(0, 5).forEach(id -> updates.update(table, row(id, "x".repeat(1000)), row(id, "y")));
            updates.commit();
            long tooLarge =
                    cluster.begin().insert(table, row(-1, "x".repeat(9000))).commit();
            assertThat(drainer.run("run", "--until-caught-up").expectExit(1).stderr())
                    .contains("8004", "position " + tooLarge);
            assertThat(server.number("SELECT COUNT(*) FROM " + table + " WHERE body = 'y'"))
                    .isEqualTo(5);
            assertThat(tidb.queries())
                    .noneMatch(query -> query.contains("UNION ALL") || query.contains("VALUES ROW"))
                    .anyMatch(query -> query.contains("LOWER(table_name)"));
        }
    }

    @Test
    void theLockIsWaitedForAndItsHolderNeverKilled() {
        try (TableConnection unused = sink.connect(node)) {
            assertThatThrownBy(() -> sink.connect(node))
                    .isInstanceOf(OutageException.class)
                    .hasMessageContaining("previous connection");
            await().until(() -> tidb.pings() > 0);
        }
        await().ignoreException(OutageException.class)
                .untilAsserted(() -> sink.connect(node).close());

        assertThat(tidb.queries())
                .noneMatch(query -> query.startsWith("KILL"))
                .anySatisfy(query -> assertThat(query)
                        .contains(
                                " wait_timeout = 20",
                                "tidb_txn_mode = 'pessimistic'",
                                "allow_auto_random_explicit_insert = 1",
                                "tidb_placement_mode = 'IGNORE'"));
    }

    @Test
    void anOldReleaseIsRefused() {
        tidb.setRelease("v7.0.0");
        assertThatThrownBy(() -> sink.connect(node)).hasMessageContainingAll("CHECK_FAILED", "v7.0.0", "7.1");
        tidb.setRelease("v10.0.0");
        sink.connect(node).close();
    }

    @Test
    void theTsMapIsTakenOnceAMinuteAndNeverStopsANode() {
        AtomicLong nanos = new AtomicLong();
        Ticker ticker = new Ticker() {
            @Override
            public long read() {
                return nanos.get();
            }
        };
        TsMap map = new TsMap(tidb.endpoint(), ticker);

        map.atRest(new CommitTimestamp(1));
        map.atRest(new CommitTimestamp(2));
        assertThat(map.last()).contains(new TsMap.Pair(1, TidbFront.TIMESTAMP));
        nanos.set(Duration.ofMinutes(1).toNanos());
        map.atRest(new CommitTimestamp(3));
        assertThat(map.last()).contains(new TsMap.Pair(3, TidbFront.TIMESTAMP));

        TsMap ofMySql = new TsMap(server.endpoint(), ticker);
        ofMySql.atRest(new CommitTimestamp(1));
        assertThat(ofMySql.last()).isEmpty();
    }
}
