package io.drainer.it.nodes;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import com.google.common.io.MoreFiles;
import io.drainer.app.WiredNode;
import io.drainer.checkpoint.Position;
import io.drainer.engine.node.Outcome;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.DrainerProcess;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import io.drainer.model.error.DrainerException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Tests of several processes, on a downstream of this package's own, which they may lock or make read-only. */
abstract class NodesTest {
    private static final Supplier<MySqlServer> DOWNSTREAM =
            SharedServers.share(MySqlServer.builder().withoutTls().withoutBinlog());

    final MySqlServer upstream = SharedServers.upstream();
    /** Any server with a binlog will do as a second upstream. */
    final MySqlServer otherUpstream = SharedServers.downstream();

    final MySqlServer downstream = DOWNSTREAM.get();
    final String database = SharedServers.uniqueName("db");

    private final List<Drainer> drainers = new ArrayList<>();

    @TempDir
    Path folder;

    @BeforeEach
    final void forgetAllNodes() {
        downstream.execute("DROP DATABASE IF EXISTS tidb_binlog");
    }

    @AfterEach
    final void stopNodes() {
        drainers.forEach(Drainer::close);
    }

    /** The configuration of a node on a machine of its own, which starts with the upstream's next transaction. */
    final Drainer node(String id, MySqlServer source) {
        Drainer drainer = Drainer.of(folder.resolve("machine-" + drainers.size()), id, source, downstream)
                .startFromNow();
        drainers.add(drainer);
        return drainer;
    }

    /** One that takes the test's whole database. */
    final Drainer node(String id) {
        return node(id, upstream).replicate(database);
    }

    final Drainer nodeForTable(String id, String table) {
        return node(id, upstream)
                .append("[[syncer.replicate-do-table]]\ndb-name = \"%s\"\ntbl-name = \"%s\""
                        .formatted(database, table));
    }

    final void write(String... statements) {
        upstream.execute(Lists.asList("USE " + database, statements).toArray(String[]::new));
    }

    final void createDatabase(String... tables) {
        upstream.execute("CREATE DATABASE " + database);
        for (String table : tables) {
            write(
                    "CREATE TABLE " + table + " (id INT AUTO_INCREMENT PRIMARY KEY, note TEXT)",
                    "INSERT INTO " + table + " (note) VALUES ('first')");
        }
    }

    final long rowsDownstream(String table) {
        return downstream.number("SELECT COUNT(*) FROM " + database + "." + table);
    }

    final void assertEqualSides() {
        assertThat(Comparison.differences(upstream, downstream, database)).isEmpty();
    }

    /** A column of the node's rows in the store, as a person would read it; empty if it is NULL or there is no row. */
    final String stored(String id, String column) {
        if (!downstream
                .column("SELECT table_name FROM information_schema.tables WHERE table_schema = 'tidb_binlog'")
                .containsAll(List.of("drainer_nodes", "drainer_leases"))) {
            return "";
        }
        String query =
                "SELECT IFNULL(%s, '') FROM tidb_binlog.drainer_nodes JOIN tidb_binlog.drainer_leases USING (node_id, epoch) WHERE node_id = ?";
        return Iterables.getOnlyElement(downstream.column(query.formatted(column), id), "");
    }

    final void awaitCaughtUp(String id, DrainerProcess process) {
        Position head = Position.parse(upstream.gtidExecuted());
        process.await(
                "the checkpoint to reach " + head,
                () -> Position.parse(stored(id, "position")).covers(head));
    }

    final Position head() {
        return Position.parse(upstream.gtidExecuted());
    }

    final void awaitCaughtUp(WiredNode.Running running) {
        Position head = head();
        running.await(
                "the checkpoint to reach " + head,
                () -> covers(running.node().health().checkpoint(), head));
    }

    final void awaitReceipt(WiredNode.Running running) {
        Position head = head();
        running.await(
                "the relay log to reach " + head,
                () -> covers(running.node().health().report().received(), head));
    }

    private static boolean covers(@Nullable Position reached, Position goal) {
        return reached != null && reached.covers(goal);
    }

    /** Why a node has stopped, as it must have. */
    static DrainerException reason(Outcome outcome) {
        assertThat(outcome).isInstanceOf(Outcome.Stopped.class);
        return outcome.failure();
    }

    /** The nodes that {@code status --json} lists, by id. */
    static Map<String, JsonNode> status(Drainer drainer) throws IOException {
        JsonNode nodes = new ObjectMapper()
                .readTree(drainer.run("status", "--json").expectExit(0).stdout())
                .get("nodes");
        return Maps.uniqueIndex(nodes, node -> node.get("nodeId").asText());
    }

    static List<Path> relaySegments(Drainer drainer) {
        return Streams.stream(MoreFiles.fileTraverser()
                        .breadthFirst(drainer.defaultDataDir().resolve("relay")))
                .filter(path -> path.toString().endsWith(".relay"))
                .sorted()
                .toList();
    }

    /** Writes a row, and waits until the process has the whole of that transaction on disk. */
    final void writeAndAwaitReceipt(Drainer drainer, DrainerProcess process, String table) {
        String marker = SharedServers.uniqueName("marker") + ".";
        write("INSERT INTO " + table + " (note) VALUES ('" + marker + "')");
        // The relay log is written in order, so a later row vouches for the commit of this one.
        write("INSERT INTO " + table + " (note) VALUES ('after " + marker + "')");
        process.await(
                "the rows in the relay log",
                () -> relaySegments(drainer).stream().anyMatch(file -> holdsWhole(file, "after " + marker)));
    }

    private static boolean holdsWhole(Path segment, String value) {
        int commitRecordBytes = 13;
        try {
            String content = Files.readString(segment, ISO_8859_1);
            return content.contains(value)
                    && content.length() >= content.indexOf(value) + value.length() + commitRecordBytes;
        } catch (IOException justApplied) {
            return false;
        }
    }
}
