package io.drainer.it.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.Resources;
import io.drainer.app.WiredNode;
import io.drainer.engine.node.Outcome;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.SqlScript;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What the first release stored still opens. The resource folder {@code released} has its data-dir and its tables, for
 * a node on each backend. Each had received all nine transactions, had failed at the CREATE TABLE that is the fourth,
 * with an XA transaction prepared, and was then told to skip the sixth. Never write those files anew.
 */
class ReleasedStateIT extends NodesTest {

    private static final String UPSTREAM = "e7bfff27-0503-11f2-8d23-02fc00000001";

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "file"})
    void itsRelayLogIsAppliedFromItsCheckpoint(String store) throws IOException, URISyntaxException {
        Path released = Path.of(Resources.getResource("released").toURI());
        Drainer drainer = node("in-" + store).replicate("released").set("syncer.to.checkpoint.type", store);
        copy(released.resolve("data"), drainer.defaultDataDir());
        SqlScript.read(released.resolve("store.sql")).run(downstream);
        downstream.execute(
                "DROP DATABASE IF EXISTS released",
                "CREATE DATABASE released CHARACTER SET latin1",
                "CREATE TABLE released.notes (id INT PRIMARY KEY, note TEXT)");

        Outcome outcome = WiredNode.recover(drainer);

        assertThat(outcome).isInstanceOf(Outcome.Done.class);
        assertThat(outcome.checkpoint().position()).hasToString(UPSTREAM + ":1-9");
        assertThat(outcome.checkpoint().prepared()).hasSize(1);
        assertThat(downstream.column("SELECT note FROM released.notes")).containsExactly("café");
        assertThat(downstream.rows("SELECT * FROM released.orders"))
                .containsExactly(List.of("1", "9.50", "paid", "{\"a\": [1]}", "2026-03-01 09:00:00.125"));
    }

    private static void copy(Path from, Path to) throws IOException {
        for (Path file : MoreFiles.fileTraverser().depthFirstPreOrder(from)) {
            Path target = to.resolve(from.relativize(file));
            MoreFiles.createParentDirectories(target);
            Files.copy(file, target);
        }
    }
}
