package io.drainer.it.pairs;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.engine.node.CheckpointEditor;
import io.drainer.engine.node.Outcome;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.SqlScript;
import io.drainer.it.verify.InProcess;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each hard input that both servers of a pair accept, once streamed and once copied. The system property
 * {@code drainer.cases} is a pattern that picks some, such as {@code MYSQL_TO_MARIADB json.*}.
 */
@Tag("long")
class CasesOnPairsIT {
    private static final int FEWEST_ACCEPTED = 20;
    private static final int CHUNK_ROWS = 1000;

    static Stream<Arguments> cases() {
        String wanted = System.getProperty("drainer.cases", ".*");
        Map<ServerKind, Set<String>> accepted = new EnumMap<>(ServerKind.class);
        Arrays.stream(ServerKind.values()).forEach(kind -> accepted.put(kind, acceptedBy(kind)));
        List<Arguments> cases = new ArrayList<>();
        for (Pair pair : Pair.values()) {
            for (SqlScript script : SqlScript.cases()) {
                if (accepted.get(pair.from).contains(script.name())
                        && accepted.get(pair.to).contains(script.name())
                        && (pair + " " + script).matches(wanted)) {
                    cases.add(Arguments.of(pair, script));
                }
            }
        }
        return cases.stream();
    }

    /** A script that fails may leave anything behind, so this has a server of its own. */
    private static Set<String> acceptedBy(ServerKind kind) {
        Set<String> accepted = new TreeSet<>();
        try (MySqlServer server = MySqlServer.builder(kind)
                .withoutTls()
                .throwaway()
                .options("--max-allowed-packet=64M")
                .start()) {
            for (SqlScript script : SqlScript.cases()) {
                try {
                    script.inDialectOf(server).run(server);
                    accepted.add(script.name());
                } catch (IllegalStateException refused) {
                    System.out.println("Left out: " + refused.getMessage());
                }
            }
        }
        assertThat(accepted).as("the cases that %s accepts", kind).hasSizeGreaterThanOrEqualTo(FEWEST_ACCEPTED);
        return accepted;
    }

    @ParameterizedTest(name = "{0} {1}")
    @MethodSource("cases")
    void endsEqual(Pair pair, SqlScript original, @TempDir Path folder) {
        SqlScript script =
                original.inDialectOf(pair.upstream()).withDatabasePrefix(SharedServers.uniqueName("p") + "_");
        String[] databases = script.databases().toArray(String[]::new);
        try (Drainer node = pair.node(folder).replicate(databases).startFromNow()) {
            script.run(pair.upstream());
            requireEqual(pair, node, "the stream", databases);
            var unused = WiredNode.with(node, parts -> new CheckpointEditor(parts).remove());
        }
        for (String database : databases) {
            pair.downstream().execute("SET foreign_key_checks = 0", "DROP DATABASE IF EXISTS " + database);
        }
        try (Drainer node = pair.node(folder).replicate(databases)) {
            requireEqual(pair, node, "the copy", databases);
        }
    }

    private static void requireEqual(Pair pair, Drainer node, String how, String... databases) {
        assertThat(WiredNode.run(node)).as(how).isInstanceOf(Outcome.Done.class);
        assertThat(Comparison.differences(pair.upstream(), pair.downstream(), databases))
                .as("differences after " + how)
                .isEmpty();
        InProcess.assertAllEqual(InProcess.verify(node, CHUNK_ROWS, 64 << 20));
    }
}
