package io.drainer.kafka.sink;

import static java.util.Objects.requireNonNull;

import io.drainer.checkpoint.NodeId;
import io.drainer.kafka.KafkaCluster;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.spi.LogConnection;
import io.drainer.state.ResumeState;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One producer's life. It starts from the later of the checkpoint and the topic's last receipt, unless the position was
 * set by hand, and first of all commits a receipt of its own for that start.
 */
final class KafkaConnection implements LogConnection {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaConnection.class);

    private record Output(String topicId, Messages messages) {}

    private final KafkaSink sink;
    private final NodeId node;
    private final KafkaCluster cluster;

    private volatile @Nullable Transactions transactions;
    private @Nullable Output output;
    private long offset;

    KafkaConnection(KafkaSink sink, NodeId node, KafkaCluster cluster) {
        this.sink = sink;
        this.node = node;
        this.cluster = cluster;
    }

    /** Fences the topic's last writer, unless that is its rightful one: another node, or this process's successor. */
    void take(String topic) {
        Receipt.read(cluster, topic, false).ifPresent(last -> sink.requireOurs(last, node, topic));
        transactions = new Transactions(cluster, topic, sink.settings);
    }

    @Override
    public ResumeState resume(ResumeState stored) {
        String topic = sink.topicFor(stored.progress().upstreamId());
        if (transactions == null) {
            take(topic);
        }
        Optional<String> existing = cluster.topicId(topic);
        Optional<TopicOffset> known = Optional.ofNullable(stored.logOffset())
                .map(text -> TopicOffset.parse(text)
                        .filter(end -> existing.equals(Optional.of(end.topicId())))
                        .orElseThrow(() -> mismatch(
                                "topic %s is not the output that the checkpoint describes: it was deleted, or is another one"
                                        .formatted(topic))));
        String topicId = existing.orElseGet(() -> create(topic));

        Optional<Receipt> receipt = Receipt.read(cluster, topic, true);
        receipt.ifPresent(last -> sink.requireOurs(last, node, topic));
        offset = cluster.endOffset(topic);
        known.ifPresent(end -> requireAccountedFor(topic, end, receipt));
        Progress start = receipt.filter(last -> last.overtakes(stored))
                .map(Receipt::progress)
                .orElse(stored.progress());
        if (!start.position().equals(stored.progress().position())) {
            LOG.info("Topic {} is ahead of the checkpoint. Going on after {}.", topic, start.position());
        }

        long lastCommitTs = Stream.concat(known.stream(), receipt.map(Receipt::end).stream())
                .mapToLong(TopicOffset::lastCommitTs)
                .max()
                .orElse(0);
        output = new Output(topicId, sink.messages(start, lastCommitTs, requireNonNull(transactions)::send));
        String end = commitThrough(start);
        sink.own(topic);
        return stored.advancedTo(start, end);
    }

    /** The topic must hold all that was committed, and nothing beyond unless a receipt says what it is. */
    private void requireAccountedFor(String topic, TopicOffset checkpoint, Optional<Receipt> receipt) {
        long claimed = receipt.map(last -> last.end().offset()).orElse(-1L);
        if (offset < Math.max(checkpoint.offset(), claimed)) {
            throw mismatch("topic %s ends at offset %d, so it has lost messages that were committed up to offset %d"
                    .formatted(topic, offset, Math.max(checkpoint.offset(), claimed)));
        }
        if (claimed < checkpoint.offset() && offset > checkpoint.offset() + 1) {
            throw mismatch("topic %s goes on beyond the checkpoint's offset %d, and the group %s no longer says how far"
                    .formatted(topic, checkpoint.offset(), Receipt.group(topic)));
        }
    }

    private static DrainerException mismatch(String problem) {
        return new DrainerException(
                ErrorCode.CHECKPOINT_UNUSABLE,
                problem,
                "find the position that its readers have reached, and go on from there with 'drainer checkpoint set'");
    }

    private String create(String topic) {
        LOG.info("Creating topic {}, with one partition.", topic);
        NewTopic wanted = new NewTopic(topic, Optional.of(1), Optional.empty());
        // The answer tells the topic's id only to an account that may read its settings.
        cluster.await(cluster.admin().createTopics(List.of(wanted)).all().thenApply(unused -> topic));
        // The controller answers before the brokers know.
        requireNonNull(transactions).awaitTopic();
        return cluster.topicId(topic)
                .orElseThrow(() -> new OutageException("the new topic " + topic + " is not ready yet", null));
    }

    @Override
    public void append(List<Entry> entries) {
        requireNonNull(output).messages().write(entries);
    }

    @Override
    public String commitThrough(Progress end) {
        Output open = requireNonNull(output);
        Transactions producer = requireNonNull(transactions);
        long lastCommitTs = open.messages().flush();
        offset = producer.awaitSentAfter(offset);
        TopicOffset place = new TopicOffset(open.topicId(), offset, lastCommitTs);
        producer.commit(sink.receipt(node, place, end));
        return place.toString();
    }

    @Override
    public void close() {
        Transactions producer = transactions;
        if (producer != null) {
            producer.close();
        }
        cluster.close();
    }
}
