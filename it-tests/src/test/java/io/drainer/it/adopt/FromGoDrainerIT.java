package io.drainer.it.adopt;

import static io.drainer.it.tidb.FakeTransaction.row;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.app.WiredNode;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.DrainerProcess;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.Ports;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.tidb.FakeCluster;
import io.drainer.it.tidb.FakeTidbTable;
import io.drainer.it.tidb.TidbFront;
import io.drainer.state.StartPoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No Go drainer runs here, and the cluster is simulated. The test writes the checkpoints and rows that one would have left. */
class FromGoDrainerIT {
    private final MySqlServer downstream = SharedServers.downstream();
    private final String database = SharedServers.uniqueName("db");
    private final String schema = SharedServers.uniqueName("old");
    private final FakeCluster cluster = FakeCluster.builder()
            .clusterId(Long.parseUnsignedLong("18000000000000000007"))
            .start();
    private final List<Drainer> drainers = new ArrayList<>();

    @TempDir
    Path folder;

    @BeforeEach
    void createDatabase() {
        cluster.ddl().createDatabase(database);
        downstream.execute("CREATE DATABASE " + database);
    }

    @AfterEach
    void stop() {
        drainers.forEach(Drainer::close);
        cluster.close();
    }

    @Test
    void takesOverWithTheSameFileAndFlagsAndAgainAfterAReturn() throws Exception {
        FakeTidbTable orders = table("orders");
        long checkpoint = applied(orders, "orders", 1);
        applied(orders, "orders", 2);
        cluster.ddl().addColumn(orders, "n int");
        Drainer drainer = drainer("orders", schema).unset("node-id").set("initial-commit-ts", 1);
        String file = drainer.writeConfig().toString();

        // It still runs.
        goDrainerSaves(schema, checkpoint - 1, false);
        DrainerProcess early =
                drainer.jvmOptions("-Ddrainer.adopt.watch.millis=600000").start("run");
        early.awaitLog("Watching");
        goDrainerSaves(schema, checkpoint, false);
        assertThat(early.awaitExit().expectExit(3).stderr()).contains("still advancing", "stop the Go drainer");

        // It was killed, with a row beyond its checkpoint.
        drainer.jvmOptions("-Ddrainer.adopt.watch.millis=1");
        assertThat(drainer.runWithoutConfig("-config", file, "-L=info", "-c", "4", "--until-caught-up")
                        .expectExit(0)
                        .stderr())
                .contains("after " + checkpoint + " (from the legacy checkpoint)", "node-id is not set");
        assertThat(ids("orders")).containsExactly("1", "2");
        assertThat(oldRow(schema).path("consistent").booleanValue()).isTrue();
        assertThat(oldRow(schema).path("schema-version").intValue()).isEqualTo(51);

        // It is started by mistake, beside the node.
        DrainerProcess running = drainer.start();
        long third = cluster.begin().insert(orders, row(3, 0)).commit();
        running.await("the row", () -> ids("orders").contains("3"));
        assertThat(oldRow(schema).path("commitTS").longValue()).isGreaterThanOrEqualTo(third);
        assertThat(oldRow(schema).path("consistent").booleanValue()).isFalse();
        goDrainerSaves(schema, third, false);
        assertThat(running.awaitExit().expectExit(1).stderr()).contains("another process has written");

        // It goes on alone, and is stopped in good order.
        long fourth = cluster.begin().insert(orders, row(4, 0)).commit();
        downstream.execute("INSERT INTO " + database + ".orders VALUES (4, 0)");
        goDrainerSaves(schema, fourth, true);
        assertThat(WiredNode.refusal(drainer))
                .hasMessageContainingAll(
                        "moved on to " + fourth, "checkpoint adopt --cluster-id " + cluster.clusterId());
        assertThat(drainer.run("checkpoint", "adopt", "--cluster-id", cluster.clusterId())
                        .expectExit(0)
                        .stdout())
                .contains("new position: " + fourth, "in doubt:     nothing");
        cluster.begin().insert(orders, row(5, 0)).commit();
        WiredNode.catchUp(drainer);
        assertThat(ids("orders")).containsExactly("1", "2", "3", "4", "5");
    }

    @Test
    void twoDrainersCarryOnFromTheirOwnSchemasAndAThirdInheritsNothing() throws Exception {
        FakeTidbTable orders = table("orders");
        FakeTidbTable users = table("users");
        String otherSchema = schema + "_b";
        long first = applied(orders, "orders", 1);
        goDrainerSaves(schema, first, true);
        cluster.begin().insert(orders, row(2)).commit();
        goDrainerSaves(otherSchema, applied(users, "users", 1), true);
        cluster.begin().insert(orders, row(3)).insert(users, row(3)).commit();
        downstream.execute("INSERT INTO " + schema + ".checkpoint VALUES (7, 'of another cluster')");
        Drainer one = drainer("orders", schema);

        JsonNode untouched = oldRow(schema);
        assertThat(WiredNode.check(one).start()).extracting(StartPoint::origin).isEqualTo(StartPoint.Origin.LEGACY);
        assertThat(oldRow(schema)).isEqualTo(untouched);
        WiredNode.catchUp(one);
        WiredNode.catchUp(drainer("users", otherSchema));

        assertThat(ids("orders")).containsExactly("1", "2", "3");
        assertThat(ids("users")).containsExactly("1", "3");
        assertThat(downstream.value("SELECT checkPoint FROM " + schema + ".checkpoint WHERE clusterID = 7"))
                .isEqualTo("of another cluster");
        assertThat(one.run("status").stdout())
                .contains(
                        database + "-orders",
                        database + "-users",
                        oldRow(otherSchema).path("commitTS").asText());

        Drainer third = drainer("items", schema);
        assertThat(WiredNode.refusal(third))
                .hasMessageContainingAll("adopted already, by node " + database + "-orders", "initial-commit-ts");
        table("notes");
        WiredNode.catchUp(
                drainer("notes", schema).set("initial-commit-ts", cluster.pd().nextTimestamp()));
        assertThat(third.run("checkpoint", "adopt", "--cluster-id", cluster.clusterId())
                        .expectExit(0)
                        .stdout())
                .contains("new position: " + first);
        assertThat(oldRow(schema).path("adopted-by").asText()).isEqualTo(database + "-orders");

        // The Go drainer is back for a while, and then the first node adopts once more.
        long later = cluster.begin().insert(orders, row(4)).commit();
        goDrainerSaves(schema, later, true);
        assertThat(WiredNode.refusal(third)).hasMessageContaining("moved on to " + later);
        downstream.execute(
                "UPDATE %s.checkpoint SET checkPoint = JSON_SET(checkPoint, '$.\"adopted-by\"', '%s-orders', '$.\"adopted-at\"', %d) WHERE clusterID <> 7"
                        .formatted(schema, database, later));
        assertThat(WiredNode.refusal(third)).hasMessageContaining("moved on to " + later);
    }

    @Test
    void adoptsTheRowsOfARealDeploymentWithPdDown() {
        createOldTable(schema);
        downstream.execute("INSERT INTO " + schema + """
                .checkpoint VALUES
                (6782769820199954307, '{"commitTS":413989456971300865,"ts-map":{"master-ts":413989358457585669,"slave-ts":413989440066945029}}'),
                (6782784420681659503, '{"commitTS":414399178233348097,"ts-map":{"master-ts":414398077844324967,"slave-ts":414398082560032770}}')
                """);
        cluster.crash();

        succeed(
                drainer("a", "elsewhere")
                        .start("checkpoint", "adopt", "--cluster-id", "6782769820199954307", "--schema", schema),
                drainer("b", schema).start("checkpoint", "adopt", "--cluster-id", "6782784420681659503"));

        assertThat(downstream.rows(
                        "SELECT upstream_id, position, parts LIKE '%replay-window%' FROM tidb_binlog.drainer_nodes WHERE node_id IN (?, ?) ORDER BY node_id",
                        database + "-a", database + "-b"))
                .containsExactly(
                        List.of("6782769820199954307", "413989456971300865", "1"),
                        List.of("6782784420681659503", "414399178233348097", "1"));
        assertThat(downstream
                        .column("SELECT checkPoint FROM " + schema + ".checkpoint ORDER BY clusterID")
                        .get(0))
                .startsWith(
                        "{\"commitTS\":413989456971300865,\"ts-map\":{\"master-ts\":413989358457585669,\"slave-ts\":413989440066945029}");
    }

    @Test
    void refusesTablesWithRowsUntilItFindsASavepoint() throws IOException {
        FakeTidbTable orders = table("orders");
        long checkpoint = applied(orders, "orders", 1);
        long second = cluster.begin().insert(orders, row(2)).commit();
        Drainer drainer = drainer("orders", schema);

        assertThat(WiredNode.refusal(drainer))
                .hasMessageContainingAll(database + ".orders has rows", "start from now", "initial-commit-ts");
        drainer.set("syncer.to.checkpoint.type", "mysql").set("initial-commit-ts", checkpoint);
        assertThat(WiredNode.refusal(drainer)).hasMessageContaining("meant 127.0.0.1:3306, not the downstream");

        Path oldRelay = Files.createDirectories(drainer.defaultDataDir().resolve("relay"));
        Path segment = Files.writeString(oldRelay.resolve("binlog-0000000000000000-20200117153304"), "old");
        Path savepoint = Files.writeString(
                drainer.defaultDataDir().resolve("savepoint"), "consistent = true\ncommitTS = " + checkpoint + "\n");
        drainer.unset("initial-commit-ts")
                .set("syncer.to.checkpoint.type", "file")
                .set("syncer.relay.log-dir", oldRelay);
        WiredNode.catchUp(drainer);

        assertThat(ids("orders")).containsExactly("1", "2");
        List<String> lines = Files.readAllLines(savepoint);
        assertThat(lines.get(0)).isEqualTo("consistent = true");
        assertThat(Long.parseLong(lines.get(1).replace("commitTS = ", ""))).isGreaterThanOrEqualTo(second);
        assertThat(segment).hasContent("old");
    }

    @Test
    void renewsTheTsMapOfADownstreamTidbOnceTheReplayIsOver() throws IOException {
        FakeTidbTable orders = table("orders");
        long checkpoint = applied(orders, "orders", 1);
        long ahead = applied(orders, "orders", 2);
        goDrainerSaves(schema, checkpoint, false);
        downstream.execute("CREATE TABLE " + schema + ".jobs (job_id INT, table_name TEXT, state TEXT)");

        try (TidbFront tidb = new TidbFront(downstream, schema + ".jobs")) {
            drainer("orders", schema)
                    .set("syncer.db-type", "tidb")
                    .set("syncer.to.port", tidb.endpoint().port())
                    .catchUp();
        }

        JsonNode map = oldRow(schema).path("ts-map");
        assertThat(map.path("primary-ts").longValue()).isGreaterThan(ahead);
        assertThat(map.path("secondary-ts").longValue()).isEqualTo(TidbFront.TIMESTAMP);
    }

    private FakeTidbTable table(String name) {
        downstream.execute("CREATE TABLE %s.%s (id INT PRIMARY KEY)".formatted(database, name));
        return cluster.ddl().createTable(database, name, "id int", "primary key (id)");
    }

    /** Commits a row that the Go drainer has applied too. */
    @CanIgnoreReturnValue
    private long applied(FakeTidbTable table, String name, int id) {
        downstream.execute("INSERT INTO %s.%s VALUES (%d)".formatted(database, name, id));
        return cluster.begin().insert(table, row(id)).commit();
    }

    private List<String> ids(String table) {
        return downstream.column("SELECT id FROM %s.%s ORDER BY id".formatted(database, table));
    }

    private void createOldTable(String in) {
        downstream.execute(
                "CREATE DATABASE IF NOT EXISTS " + in,
                "CREATE TABLE IF NOT EXISTS " + in
                        + ".checkpoint (clusterID BIGINT UNSIGNED PRIMARY KEY, checkPoint MEDIUMTEXT)");
    }

    private void goDrainerSaves(String in, long commitTs, boolean consistent) {
        createOldTable(in);
        downstream.execute("""
                REPLACE INTO %s.checkpoint VALUES (%s, '{"consistent":%b,"commitTS":%d,"ts-map":{},"schema-version":51}')
                """.formatted(in, cluster.clusterId(), consistent, commitTs));
    }

    private JsonNode oldRow(String in) throws IOException {
        return new ObjectMapper()
                .readTree(downstream.value("SELECT checkPoint FROM %s.checkpoint WHERE clusterID = %s"
                        .formatted(in, cluster.clusterId())));
    }

    private Drainer drainer(String table, String checkpointSchema) {
        Drainer drainer = Drainer.of(folder.resolve(table), database + "-" + table, downstream, downstream)
                .unset("source")
                .set("addr", "127.0.0.1:" + Ports.reserve())
                .set("pd-urls", cluster.pdUrls())
                .set("syncer.to.checkpoint.schema", checkpointSchema)
                .append("[[syncer.replicate-do-table]]\ndb-name = '%s'\ntbl-name = '%s'".formatted(database, table))
                .jvmOptions("-Ddrainer.adopt.watch.millis=1");
        drainers.add(drainer);
        return drainer;
    }

    private static void succeed(DrainerProcess... processes) {
        Arrays.stream(processes).forEach(process -> process.awaitExit().expectExit(0));
    }
}
