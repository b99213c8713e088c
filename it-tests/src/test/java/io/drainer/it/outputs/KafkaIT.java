package io.drainer.it.outputs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.it.fixture.SharedServers;
import io.drainer.kafka.KafkaSettings;
import io.drainer.kafka.sink.KafkaSink;
import io.drainer.kafka.sink.KafkaSinkSettings;
import io.drainer.kafka.sink.KafkaSinkSettings.Format;
import io.drainer.kafka.source.KafkaSource;
import io.drainer.kafka.source.KafkaSourceSettings;
import io.drainer.kafka.source.KafkaSourceSettings.Start;
import io.drainer.model.Column;
import io.drainer.model.ColumnType;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.Progress;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.TransactionId;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.spi.LogConnection;
import io.drainer.spi.SourceStream;
import io.drainer.state.ResumeState;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The sink and the source, driven step by step against the broker. A transaction's position is its number. */
@Timeout(300)
class KafkaIT {
    private static final TableLayout TABLE =
            new TableLayout(new TableName("d", "t"), List.of(new Column("v", ColumnType.BLOB, false, 0, 0, 63)));
    private static final ResumeState FIRST_START = ResumeState.at(Progress.at("up", new CommitTimestamp(0)));

    private final KafkaBroker broker = SharedBroker.get();
    private final String topic = SharedServers.uniqueName("topic");
    private final NodeId node = new NodeId(topic);
    private KafkaSettings cluster = new KafkaSettings(List.of(broker.address()), Map.of());

    /** One connection, and the checkpoint that its node would have saved. */
    private final class Publisher implements AutoCloseable {
        final LogConnection connection;
        ResumeState place;

        Publisher(KafkaSink sink, ResumeState stored) {
            connection = sink.connect(node);
            try {
                place = connection.resume(stored);
            } catch (RuntimeException e) {
                connection.close();
                throw e;
            }
        }

        void publish(long number, int bytes) {
            List<Entry> entries = transaction(number, bytes);
            connection.append(entries);
            Progress end = place.progress().after(entries.get(0));
            place = ResumeState.at(end).advancedTo(end, connection.commitThrough(end));
        }

        @Override
        public void close() {
            connection.close();
        }
    }

    @Test
    void aReplacedProcessCannotWriteAgain() {
        KafkaSink replaced = sink(Format.BINLOG);
        try (Publisher old = new Publisher(replaced, FIRST_START)) {
            old.publish(1, 1);
            old.connection.append(transaction(2, 1));

            try (Publisher successor = new Publisher(sink(Format.BINLOG), FIRST_START)) {
                assertThat(successor.place.progress()).isEqualTo(old.place.progress());
                assertThatThrownBy(() -> old.publish(3, 1)).isInstanceOf(OutageException.class);
                assertStops(() -> replaced.connect(node), ErrorCode.FENCED, "another process");
                successor.publish(2, 1);
            }
        }
        assertThat(published()).containsExactly(1L, 2L);

        assertStops(() -> sink(Format.BINLOG).committed(new NodeId("other")), ErrorCode.TABLE_CLAIMED, "node " + node);
        assertStops(() -> sink(Format.RELAY).committed(node), ErrorCode.CHECK_FAILED, "kafka-format");
    }

    @Test
    void fencingGoesByTheTopic() {
        KafkaSink otherJob = new KafkaSink(
                new KafkaSinkSettings(cluster, null, Format.BINLOG, 1 << 20), () -> topic, ZoneOffset.UTC, () -> true);
        ResumeState otherStart = ResumeState.at(Progress.at(topic, new CommitTimestamp(0)));
        NodeId rival = new NodeId("rival");
        // The rival connects while the topic is still nobody's.
        try (LogConnection early = sink(Format.BINLOG).connect(rival);
                Publisher owner = new Publisher(sink(Format.BINLOG), FIRST_START);
                Publisher sameNodeId = new Publisher(otherJob, otherStart)) {
            assertStops(() -> early.resume(FIRST_START), ErrorCode.TABLE_CLAIMED, "node " + node);
            assertStops(() -> sink(Format.BINLOG).connect(rival), ErrorCode.TABLE_CLAIMED, "node " + node);
            owner.publish(1, 1);
            sameNodeId.publish(9, 1);
        }
        assertThat(published()).containsExactly(1L);
    }

    @Test
    void ofTwoNodesThatStartTogetherOnlyOneCanWrite() {
        try (LogConnection first = sink(Format.BINLOG).connect(new NodeId("rival"));
                LogConnection second = sink(Format.BINLOG).connect(node)) {
            assertThatThrownBy(() -> first.resume(FIRST_START)).isInstanceOf(OutageException.class);
            assertThat(second.resume(FIRST_START).progress()).isEqualTo(FIRST_START.progress());
        }
    }

    @Test
    void theTopicWinsOverAnOlderCheckpointButNotOverOneSetByHand() {
        sink(Format.BINLOG).requireUnwritten();
        ResumeState saved = publish(Format.BINLOG, FIRST_START, 1);
        ResumeState lostInACrash = publish(Format.BINLOG, saved, 2);
        assertThat(sink(Format.BINLOG).committedBeyond(node, saved)).contains(lostInACrash);
        assertThat(sink(Format.BINLOG).committedBeyond(node, lostInACrash)).isEmpty();
        assertThat(sink(Format.BINLOG).committedBeyond(node, setByHand(1))).isEmpty();
        assertThat(publish(Format.BINLOG, saved).progress()).isEqualTo(lostInACrash.progress());

        ResumeState setBack = publish(Format.BINLOG, setByHand(1));
        assertThat(setBack.progress().position()).isEqualTo(new CommitTimestamp(1));
        // Once the set position is saved, the topic wins again.
        publish(Format.BINLOG, setBack, 2);
        ResumeState last = publish(Format.BINLOG, setBack);
        assertThat(last.progress().position()).isEqualTo(new CommitTimestamp(2));
        assertThat(published()).containsExactly(1L, 2L, 2L);

        // The brokers forget a group that is idle for a week. Only a checkpoint at the topic's end is enough then.
        broker.deleteGroup("drainer-output-" + topic);
        assertStops(() -> publish(Format.BINLOG, saved), ErrorCode.CHECKPOINT_UNUSABLE, "beyond the checkpoint");
        assertThat(sink(Format.BINLOG).committed(node)).isEmpty();
        broker.expireAll(topic);
        assertStops(() -> sink(Format.BINLOG).requireUnwritten(), ErrorCode.CHECKPOINT_UNUSABLE, "checkpoint set");
        assertThat(publish(Format.BINLOG, last).progress()).isEqualTo(last.progress());
        // A Go drainer's savepoint, like a first start, has no offset.
        broker.deleteGroup("drainer-output-" + topic);
        ResumeState adopted = ResumeState.at(Progress.at("up", new CommitTimestamp(5)));
        try (Publisher publisher = new Publisher(sink(Format.BINLOG), adopted)) {
            assertThat(publisher.place.progress()).isEqualTo(adopted.progress());
            Progress passed = adopted.progress().after(new Entry.Advance(new CommitTimestamp(6)));
            ResumeState withoutAMessage =
                    ResumeState.at(passed).advancedTo(passed, publisher.connection.commitThrough(passed));
            assertThat(publish(Format.BINLOG, publisher.place).progress()).isEqualTo(withoutAMessage.progress());
        }
    }

    @Test
    void aTransactionOverTheLimitStopsTheOldFormat() {
        try (Publisher publisher = new Publisher(sink(Format.BINLOG), FIRST_START)) {
            assertStops(() -> publisher.publish(1, 2 << 20), ErrorCode.UNSUPPORTED_CHANGE, "max.message.bytes");
        }
        KafkaSink small = new KafkaSink(
                new KafkaSinkSettings(cluster, topic, Format.BINLOG, 1 << 14), () -> "up", ZoneOffset.UTC, () -> true);
        try (Publisher publisher = new Publisher(small, FIRST_START)) {
            assertStops(() -> publisher.publish(1, 1 << 14), ErrorCode.UNSUPPORTED_CHANGE, "16384 bytes");
        }
        try (Publisher publisher = new Publisher(sink(Format.BINLOG), FIRST_START)) {
            publisher.publish(1, 1);
        }
        assertThat(published()).containsExactly(1L);
        assertStops(() -> source(new Start.Earliest()).configuredStart(), ErrorCode.UNDECODABLE_EVENT, "relay format");
    }

    @Test
    void aReaderStartsWhereItIsToldAndGetsLargeRowsWhole() {
        try (Publisher publisher = new Publisher(sink(Format.RELAY), FIRST_START)) {
            publisher.publish(10, 1);
            publisher.publish(20, 3 << 20);
            publisher.publish(30, 1);
        }
        broker.awaitDecided(topic);

        Received all = read(source(new Start.Earliest()).configuredStart(), 30);
        assertThat(all.changes).isEqualTo(concat(transaction(10, 1), transaction(20, 3 << 20), transaction(30, 1)));
        assertThat(source(new Start.Latest()).configuredStart()).isEqualTo(all.progress);
        assertThat(read(source(new Start.At(new CommitTimestamp(25))).configuredStart(), 30).changes)
                .isEqualTo(transaction(30, 1));

        Received bound = read(setByHand(20).progress(), 30);
        assertThat(bound.progress).isEqualTo(all.progress);
        assertThat(bound.changes).isEqualTo(transaction(30, 1));
        assertStops(() -> check(setByHand(31).progress()), ErrorCode.WRONG_UPSTREAM, "ends at 30");
        assertStops(
                () -> check(Progress.at("other", new CommitTimestamp(20))), ErrorCode.WRONG_UPSTREAM, "upstream up");
    }

    @Test
    void aJumpRetentionAndARecreatedTopicAllStopAReader() {
        publish(Format.RELAY, FIRST_START, 10);
        Progress behind = read(source(new Start.Earliest()).configuredStart(), 10).progress;
        ResumeState end = publish(Format.RELAY, setByHand(20), 30);
        assertStops(() -> read(behind, 30), ErrorCode.WRONG_UPSTREAM, "jumps from 10 to 20");
        Progress caughtUp = read(setByHand(20).progress(), 30).progress;

        broker.expireAll(topic);
        assertStops(() -> check(behind), ErrorCode.POSITION_PURGED, "retention has removed offset");
        check(caughtUp);
        publish(Format.RELAY, end, 40);
        assertStops(() -> check(setByHand(10).progress()), ErrorCode.POSITION_PURGED, "does not reach back");
        assertThat(read(caughtUp, 40).changes).isEqualTo(transaction(40, 1));
        // Catching up from the upstream itself moves the position, and not the bookmark.
        assertStops(() -> check(behind.after(transaction(20, 1).get(0))), ErrorCode.POSITION_PURGED, "reach back");
        assertThat(read(behind.after(transaction(30, 1).get(0)), 40).changes).isEqualTo(transaction(40, 1));

        broker.deleteTopic(topic);
        assertStops(() -> check(caughtUp), ErrorCode.WRONG_UPSTREAM, "there is no topic");
        assertStops(() -> publish(Format.RELAY, end), ErrorCode.CHECKPOINT_UNUSABLE, "it was deleted");
        publish(Format.RELAY, setByHand(30), 40, 50, 60, 70);
        assertStops(() -> check(caughtUp), ErrorCode.WRONG_UPSTREAM, "was recreated");
    }

    @Test
    void tlsAndSaslArePassedThrough() {
        cluster = secure(KafkaBroker.PASSWORD);
        publish(Format.RELAY, FIRST_START, 1);
        assertThat(read(source(new Start.Earliest()).configuredStart(), 1).changes)
                .isEqualTo(transaction(1, 1));

        cluster = secure("wrong");
        assertStops(() -> sink(Format.RELAY).committed(node), ErrorCode.ACCESS_DENIED, "Invalid username or password");
        cluster = new KafkaSettings(List.of(broker.address()), Map.of("security.protocol", "SMOKE"));
        assertStops(() -> sink(Format.RELAY).committed(node), ErrorCode.CHECK_FAILED, "security.protocol");
    }

    private KafkaSettings secure(String password) {
        return new KafkaSettings(
                List.of(broker.secureAddress()),
                Map.of(
                        "security.protocol", "SASL_SSL",
                        "ssl.truststore.type", "PEM",
                        "ssl.truststore.location", broker.ca().toString(),
                        "sasl.mechanism", "PLAIN",
                        "sasl.jaas.config",
                                "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"drainer\""
                                        + " password=\"" + password + "\";"));
    }

    private KafkaSink sink(Format format) {
        return new KafkaSink(
                new KafkaSinkSettings(cluster, topic, format, 1 << 30), () -> "up", ZoneOffset.UTC, () -> true);
    }

    private KafkaSource source(Start start) {
        return new KafkaSource(new KafkaSourceSettings(cluster, topic, start));
    }

    private static ResumeState setByHand(long position) {
        return ResumeState.at(Progress.at("", new CommitTimestamp(position)));
    }

    /** As a new process that starts from this checkpoint. */
    @CanIgnoreReturnValue
    private ResumeState publish(Format format, ResumeState stored, long... transactions) {
        try (Publisher publisher = new Publisher(sink(format), stored)) {
            for (long number : transactions) {
                publisher.publish(number, 1);
            }
            broker.awaitDecided(topic);
            return publisher.place;
        }
    }

    private List<Long> published() {
        return Lists.transform(
                OldFormats.readMessages(broker.committedMessages(topic)), OldFormats.Transaction::commitTs);
    }

    private static List<Entry> transaction(long number, int bytes) {
        byte[] value = new byte[bytes];
        new Random(number).nextBytes(value);
        return List.of(
                new Entry.Begin(new TransactionId(new CommitTimestamp(number), number, 0)),
                new Entry.Rows(TABLE, true, List.of(new RowChange.Insert(new Row(new Value.Bytes(value))))),
                new Entry.Commit());
    }

    private static List<Entry> concat(List<Entry> first, List<Entry> second, List<Entry> third) {
        return ImmutableList.copyOf(Iterables.concat(first, second, third));
    }

    private void check(Progress from) {
        source(new Start.Latest()).requireContinues(from);
    }

    @CanIgnoreReturnValue
    private Received read(Progress from, long until) {
        Received received = new Received(from);
        try (SourceStream stream = source(new Start.Latest()).open(from, table -> true)) {
            while (!received.progress.position().covers(new CommitTimestamp(until))) {
                assertThat(stream.poll(received))
                        .as("a topic's end taken for an idle upstream")
                        .isFalse();
            }
        }
        return received;
    }

    private static final class Received implements EntryOutput {
        final List<Entry> changes = new ArrayList<>();
        Progress progress;
        private Progress inside;

        Received(Progress from) {
            progress = from;
            inside = from;
        }

        @Override
        public void write(Entry entry) {
            inside = inside.after(entry);
            progress = entry.endsUnit() ? inside : progress;
            if (entry instanceof Entry.Begin || entry instanceof Entry.Rows || entry instanceof Entry.Commit) {
                changes.add(entry);
            }
        }

        @Override
        public long mark() {
            throw new UnsupportedOperationException();
        }

        @Override
        public void rewind(long mark) {
            throw new UnsupportedOperationException();
        }
    }

    private static void assertStops(ThrowingCallable work, ErrorCode code, String text) {
        assertThatThrownBy(work)
                .isInstanceOf(DrainerException.class)
                .hasMessageStartingWith(code + ":")
                .hasMessageContaining(text);
    }
}
