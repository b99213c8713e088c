package io.drainer.it.outputs;

import static com.google.common.collect.Iterables.getLast;
import static com.google.common.collect.Iterables.getOnlyElement;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.drainer.app.WiredNode;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.Golden;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** This release writes the bytes that the first one wrote to files and topics, reads them, and goes on after them. */
class GoldenOutputsIT {
    private static final Golden FILES = new Golden("to-files");
    private static final Golden TOPIC = new Golden("to-topic");
    private static final Golden RELAY_TOPIC = new Golden("to-relay-topic");

    /** The one transaction that the upstream has beyond the golden history. */
    private static final String LATER = "insert golden.journal [2, 'later']";

    private final MySqlServer upstream = SharedServers.upstream();
    private final MySqlServer downstream = SharedServers.downstream();
    private final KafkaBroker broker = SharedBroker.get();
    private final String topic = SharedServers.uniqueName("golden");

    @TempDir
    Path folder;

    @BeforeAll
    static void playHistory() throws IOException {
        SharedServers.upstream().execute("SET GLOBAL binlog_row_metadata = FULL");
        Golden.playHistory(SharedServers.upstream());
        SharedServers.upstream().execute("INSERT INTO golden.journal VALUES (2, 'later')");
    }

    @AfterAll
    static void logNoColumnNames() {
        SharedServers.upstream().execute("SET GLOBAL binlog_row_metadata = MINIMAL");
    }

    @Test
    void theSameHistoryGivesTheSameBytes() throws IOException {
        Drainer files = Nodes.toFiles(node("files"), folder.resolve("output"));

        // By the jar, which runs in the golden files' time zone.
        files.catchUp();
        toTopic(node("topic")).catchUp();

        assertThat(Files.readAllBytes(getOnlyElement(OldFormats.files(folder.resolve("output")))))
                .startsWith(Files.readAllBytes(getOnlyElement(OldFormats.files(FILES.file("data")))));
        assertThat(broker.committedMessages(topic))
                .startsWith(messages(TOPIC).values().toArray(byte[][]::new));
    }

    @Test
    void itsFilesAreDumpedWholeAndContinued() throws IOException {
        Drainer node = node("files");
        FILES.install(Nodes.toFiles(node, node.defaultDataDir()), downstream);
        assertThat(node.runWithoutConfig("dump", node.defaultDataDir().toString())
                        .expectExit(0)
                        .stdout())
                .isEqualTo(Files.readString(FILES.file("dump.jsonl")));

        WiredNode.catchUp(node);

        assertContinued(OldFormats.readFiles(FILES.file("data")), OldFormats.readFiles(node.defaultDataDir()));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void itsTopicIsContinuedFromItsCheckpointOrElseItsReceipt(boolean hasCheckpoint) throws IOException {
        Drainer node = toTopic(node("topic"));
        UnaryOperator<String> newTopicId = restore(TOPIC);
        if (hasCheckpoint) {
            TOPIC.install(node, downstream, newTopicId);
            broker.deleteGroup("drainer-output-" + topic);
        }

        WiredNode.catchUp(node);

        assertContinued(
                OldFormats.readMessages(List.copyOf(messages(TOPIC).values())),
                OldFormats.readMessages(broker.committedMessages(topic)));
    }

    @Test
    void itsRelayTopicIsContinuedAndAppliedFromItsReadersCheckpoint() throws IOException {
        Drainer publisher =
                Nodes.toRelayTopic(node("publisher"), broker, topic).set("syncer.replicate-do-db", Golden.DATABASES);
        Drainer reader = Nodes.applying(folder, broker, topic, downstream)
                .set("node-id", Golden.NODE)
                .set("syncer.replicate-do-db", Golden.DATABASES);
        UnaryOperator<String> newTopicId = restore(RELAY_TOPIC);
        RELAY_TOPIC.install(publisher, downstream, newTopicId);
        new Golden("from-topic").install(reader, downstream, newTopicId);

        WiredNode.catchUp(publisher);
        broker.awaitDecided(topic);
        WiredNode.catchUp(reader);

        assertThat(Comparison.differences(upstream, downstream, Golden.DATABASES))
                .isEmpty();
    }

    private Drainer node(String machine) {
        return Drainer.of(folder.resolve(machine), Golden.NODE, upstream, downstream)
                .replicate("golden")
                .startAt("earliest");
    }

    private Drainer toTopic(Drainer node) {
        return Nodes.toKafka(node, broker).set("syncer.to.topic-name", topic);
    }

    /** Gives the test's topic the golden messages and receipt, and returns what puts its id in place of the golden topic's. */
    private UnaryOperator<String> restore(Golden golden) throws IOException {
        String id = broker.restore(topic, messages(golden));
        UnaryOperator<String> newTopicId = text -> text.replaceAll("topic \\S+ offset", "topic " + id + " offset");
        List<String> receipt =
                fields(Files.readString(golden.file("receipt.txt")).strip());
        broker.setGroupOffset(
                "drainer-output-" + topic,
                topic,
                new OffsetAndMetadata(Long.parseLong(receipt.get(0)), newTopicId.apply(receipt.get(1))));
        return newTopicId;
    }

    private static SortedMap<Long, byte[]> messages(Golden golden) throws IOException {
        SortedMap<Long, byte[]> byOffset = new TreeMap<>();
        for (String line : Files.readAllLines(golden.file("messages.txt"))) {
            List<String> fields = fields(line);
            byOffset.put(Long.valueOf(fields.get(0)), Base64.getDecoder().decode(fields.get(1)));
        }
        return byOffset;
    }

    private static List<String> fields(String line) {
        return Splitter.on(' ').limit(2).splitToList(line);
    }

    private static void assertContinued(List<OldFormats.Transaction> golden, List<OldFormats.Transaction> now) {
        List<String> expected = new ArrayList<>(OldFormats.lines(golden));
        expected.add(LATER);
        assertThat(OldFormats.lines(now)).isEqualTo(expected);
        assertThat(getLast(now).commitTs()).isGreaterThan(getLast(golden).commitTs());
    }
}
