package io.drainer.kafka.sink;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import io.drainer.checkpoint.NodeId;
import io.drainer.kafka.KafkaCluster;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.relay.Message;
import io.drainer.state.ResumeState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * What a Kafka transaction says of itself. It is kept as the offset of a consumer group that has no members, because
 * that is the one thing besides messages that a transaction can commit, and readers of the topic never see it.
 */
record Receipt(NodeId node, String process, KafkaSinkSettings.Format format, TopicOffset end, Progress progress) {
    private static final String VERSION = "drainer 1";

    static String group(String topic) {
        return "drainer-output-" + topic;
    }

    /**
     * The topic's last receipt, if it has one.
     *
     * @param settled waits for the outcome of a transaction that is still open
     */
    static Optional<Receipt> read(KafkaCluster cluster, String topic, boolean settled) {
        Optional<String> topicId = cluster.topicId(topic);
        if (topicId.isEmpty()) {
            return Optional.empty();
        }
        TopicPartition partition = new TopicPartition(topic, 0);
        Map<TopicPartition, OffsetAndMetadata> offsets = cluster.await(cluster.admin()
                .listConsumerGroupOffsets(
                        Map.of(group(topic), new ListConsumerGroupOffsetsSpec().topicPartitions(List.of(partition))),
                        new ListConsumerGroupOffsetsOptions().requireStable(settled))
                .partitionsToOffsetAndMetadata());
        // A partition that has no offset is listed, with null. One that could not be read is left out, with no error.
        if (!offsets.containsKey(partition)) {
            throw new OutageException("the position in the consumer group " + group(topic) + " cannot be read", null);
        }
        return Optional.ofNullable(offsets.get(partition))
                .map(stored -> parse(stored.metadata(), topic))
                .filter(receipt -> receipt.end().topicId().equals(topicId.get()));
    }

    private static Receipt parse(String text, String topic) {
        List<String> fields = Splitter.on('|').limit(6).splitToList(text);
        try {
            checkArgument(fields.size() == 6 && fields.get(0).equals(VERSION));
            return new Receipt(
                    new NodeId(fields.get(5)),
                    fields.get(1),
                    KafkaSinkSettings.Format.valueOf(Ascii.toUpperCase(fields.get(2))),
                    TopicOffset.parse(fields.get(3)).orElseThrow(IllegalArgumentException::new),
                    Message.parseProgress(fields.get(4)));
        } catch (IllegalArgumentException e) {
            throw new DrainerException(
                    ErrorCode.CHECKPOINT_UNUSABLE,
                    "the position in the consumer group %s is not one that this release wrote".formatted(group(topic)),
                    "run the newer release that wrote it; or delete the group, and state the position with"
                            + " 'drainer checkpoint set'",
                    e);
        }
    }

    /** The state, moved on to where this receipt says that the topic ends. */
    ResumeState advance(ResumeState state) {
        return state.advancedTo(progress, end.toString());
    }

    /** Whether to go on from here, not from the checkpoint. Never if that was set by hand, or is of another output. */
    boolean overtakes(ResumeState checkpoint) {
        if (checkpoint.logOffset() == null) {
            return !checkpoint.isSetByHand();
        }
        // Transactions that the filters leave empty move the position without a message.
        boolean later = !checkpoint.progress().position().covers(progress.position());
        return TopicOffset.parse(checkpoint.logOffset())
                .filter(known -> known.topicId().equals(end.topicId()))
                .filter(known -> end.offset() > known.offset() || (end.offset() == known.offset() && later))
                .isPresent();
    }

    OffsetAndMetadata toOffset() {
        return new OffsetAndMetadata(
                end.offset(),
                Joiner.on('|').join(VERSION, process, format, end, Message.printProgress(progress), node));
    }

    /** A topic has one writer and one format. */
    void requireOf(NodeId writer, KafkaSinkSettings.Format writes, String topic) {
        if (!node.equals(writer)) {
            throw new DrainerException(
                    ErrorCode.TABLE_CLAIMED,
                    "topic %s belongs to node %s".formatted(topic, node),
                    "give node %s its own topic-name; or, to hand the topic over, stop that node and delete the consumer group %s"
                            .formatted(writer, group(topic)));
        }
        if (format != writes) {
            throw new DrainerException(
                    ErrorCode.CHECK_FAILED,
                    "topic %s holds the format \"%s\", and its readers could not follow a change to \"%s\""
                            .formatted(topic, format, writes),
                    "set kafka-format back; or set a new topic-name, and state the position with 'drainer checkpoint set'");
        }
    }
}
