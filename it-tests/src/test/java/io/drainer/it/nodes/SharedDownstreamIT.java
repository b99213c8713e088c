package io.drainer.it.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.drainer.app.WiredNode;
import io.drainer.checkpoint.Position;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.DrainerProcess;
import io.drainer.it.fixture.SharedServers;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SharedDownstreamIT extends NodesTest {
    @Test
    void firstStartsAtOneMomentSplitADatabaseAndComeFromTwoUpstreams() throws IOException {
        String remote = SharedServers.uniqueName("remote");
        // The first two ids differ only in letter case, and share a data-dir too.
        List<Drainer> nodes = List.of(
                nodeForTable("orders", "a").set("data-dir", folder.resolve("shared")),
                nodeForTable("Orders", "b").set("data-dir", folder.resolve("shared")),
                nodeForTable("kunden-ü", "c"),
                node("remote", otherUpstream).replicate(remote));
        createDatabase("a", "b", "c");
        otherUpstream.execute(
                "CREATE DATABASE " + remote,
                "CREATE TABLE " + remote + ".t (id INT PRIMARY KEY)",
                "INSERT INTO " + remote + ".t VALUES (1)");

        nodes.stream()
                .map(node -> node.start("run", "--until-caught-up"))
                .toList()
                .forEach(process -> process.awaitExit().expectExit(0));

        assertEqualSides();
        assertThat(Comparison.differences(otherUpstream, downstream, remote)).isEmpty();
        Map<String, JsonNode> status = status(nodes.get(0));
        assertThat(status).containsOnlyKeys("orders", "Orders", "kunden-ü", "remote");
        JsonNode orders = status.get("Orders");
        assertThat(orders.fieldNames())
                .toIterable()
                .contains(
                        "nodeId",
                        "state",
                        "upstreamId",
                        "position",
                        "received",
                        "epoch",
                        "owner",
                        "lagSeconds",
                        "tables",
                        "error");
        assertThat(orders.get("state").asText()).isEqualTo("stopped");
        assertThat(orders.get("lanes").isNull()).isTrue();
        assertThat(orders.get("fallbacks").isIntegralNumber()).isTrue();
        assertThat(orders.get("tables").toString()).isEqualTo("[\"" + database + ".b\"]");
        assertThat(Position.parse(orders.get("position").asText())).isEqualTo(Position.parse(upstream.gtidExecuted()));
        assertThat(orders.get("upstreamId").asText()).isEqualTo(upstream.value("SELECT @@server_uuid"));
        assertThat(status.get("remote").get("upstreamId").asText())
                .isEqualTo(otherUpstream.value("SELECT @@server_uuid"));
    }

    @Test
    void aRenamedNodeIsRefusedAndLeavesNoTraceUntilTheOldOneIsRemoved() {
        Drainer old = node("old");
        Drainer renamed = node("renamed");
        createDatabase("t");
        WiredNode.catchUp(old);
        String position = stored("old", "position");
        write("INSERT INTO t (note) VALUES ('second')");

        assertThat(renamed.run("run").expectExit(3).stderr())
                .contains(database + ".t", "node old", "checkpoint release");
        assertThat(rowsDownstream("t")).isEqualTo(1);
        assertThat(stored("renamed", "position")).isEmpty();

        assertThat(old.run("checkpoint", "remove").expectExit(0).stdout()).contains("old position: " + position);
        assertThat(relaySegments(old)).isEmpty();
        WiredNode.catchUp(renamed.startAt(position));
        assertEqualSides();
    }

    @Test
    void anOverlapThatAppearsLaterStopsTheNodeBeforeItWritesAndTheTableCanBeHandedOver() {
        Drainer first = nodeForTable("first", "late");
        Drainer second = nodeForTable("second", "late|own");
        createDatabase("own");
        DrainerProcess process = second.start("run");
        awaitCaughtUp("second", process);
        process.freeze();
        write(
                "INSERT INTO own (note) VALUES ('before')",
                "CREATE TABLE late (id INT PRIMARY KEY)",
                "INSERT INTO late VALUES (1)");
        WiredNode.catchUp(first);
        String handOver = stored("first", "position");
        write("INSERT INTO late VALUES (2)");

        process.thaw();

        assertThat(process.awaitExit().expectExit(1).stderr())
                .contains("TABLE_CLAIMED", database + ".late", "node first");
        assertThat(rowsDownstream("own")).isEqualTo(2);
        assertThat(rowsDownstream("late")).isEqualTo(1);
        assertThat(second.run("status").expectExit(0).stdout())
                .containsPattern("NODE +STATE +EPOCH +OWNER +APPLIED UP TO +LAG +TABLES")
                .containsPattern(
                        "first +stopped +1 .* \\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d UTC .*" + database + "\\.late")
                .containsPattern("second +failed +1 .*pid " + process.pid())
                .contains("error: TABLE_CLAIMED");

        String stoppedAt = stored("second", "position");
        DrainerProcess release = first.start("checkpoint", "release", database + ".late");
        assertThat(second.run("checkpoint", "set", handOver).expectExit(0).stdout())
                .contains("old position: " + stoppedAt);
        assertThat(release.awaitExit().expectExit(0).stdout()).contains("released: " + database + ".late");
        WiredNode.catchUp(second);
        assertEqualSides();
    }

    @Test
    void aKnownNodeRefusesAnUnrelatedUpstreamUntilItIsBoundToIt() {
        Drainer drainer = node("guarded");
        createDatabase("t");
        WiredNode.catchUp(drainer);
        String position = stored("guarded", "position");
        otherUpstream.execute(
                "CREATE DATABASE " + database,
                "CREATE TABLE " + database + ".t (id INT AUTO_INCREMENT PRIMARY KEY, note TEXT)");
        String fork = otherUpstream.gtidExecuted();
        otherUpstream.execute("INSERT INTO " + database + ".t VALUES (2, 'second')");
        String otherId = otherUpstream.value("SELECT @@server_uuid");

        assertThat(drainer.set("source.port", otherUpstream.port())
                        .run("run")
                        .expectExit(3)
                        .stderr())
                .contains(upstream.value("SELECT @@server_uuid"), otherId, "checkpoint set");
        assertThat(stored("guarded", "position")).isEqualTo(position);
        assertThat(rowsDownstream("t")).isEqualTo(1);

        drainer.run("checkpoint", "set", fork).expectExit(0);
        WiredNode.catchUp(drainer);
        assertThat(stored("guarded", "upstream_id")).isEqualTo(otherId);
        assertThat(rowsDownstream("t")).isEqualTo(2);
    }
}
