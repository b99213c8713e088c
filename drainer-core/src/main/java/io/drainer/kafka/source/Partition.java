package io.drainer.kafka.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Iterables;
import io.drainer.kafka.KafkaCluster;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.relay.Message;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads the committed messages of a topic's partition 0. It joins no group, and stores nothing in Kafka. */
final class Partition implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(200);

    /** A message and its offset. */
    record Found(long offset, Message message) {}

    private final KafkaCluster cluster;
    private final TopicPartition partition;
    private final KafkaConsumer<byte[], byte[]> consumer;

    /** Any other question waits behind a fetch that finds nothing, so {@code fetchWait} is short for a search. */
    Partition(KafkaSourceSettings settings, Duration fetchWait) {
        this.cluster = new KafkaCluster(settings.cluster());
        this.partition = new TopicPartition(settings.topic(), 0);
        Map<String, Object> properties = cluster.clientProperties(Map.ofEntries(
                Map.entry("isolation.level", "read_committed"),
                Map.entry("auto.offset.reset", "none"),
                Map.entry("allow.auto.create.topics", false),
                Map.entry("max.partition.fetch.bytes", 2 << 20),
                Map.entry("fetch.max.wait.ms", (int) fetchWait.toMillis())));
        try {
            this.consumer = cluster.call(
                    () -> new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer()));
        } catch (RuntimeException e) {
            cluster.close();
            throw e;
        }
        consumer.assign(List.of(partition));
    }

    /** See {@link KafkaCluster#topicId}. */
    Optional<String> topicId() {
        return cluster.topicId(partition.topic());
    }

    /** The first offset that retention has left. */
    long start() {
        return cluster.call(() -> requireNonNull(consumer.beginningOffsets(List.of(partition), KafkaCluster.PATIENCE)
                .get(partition)));
    }

    /** The offset up to which every transaction is decided. */
    long end() {
        return cluster.call(() -> requireNonNull(
                consumer.endOffsets(List.of(partition), KafkaCluster.PATIENCE).get(partition)));
    }

    void seek(long offset) {
        cluster.run(() -> consumer.seek(partition, offset));
    }

    /** What has arrived, or arrives soon. Each message is parsed only when it is reached. */
    Iterable<Found> poll() {
        return Iterables.transform(cluster.call(() -> consumer.poll(POLL)), Partition::parse);
    }

    private static Found parse(ConsumerRecord<byte[], byte[]> record) {
        try {
            return new Found(record.offset(), Message.parse(requireNonNullElse(record.value(), new byte[0])));
        } catch (DrainerException e) {
            throw new DrainerException(
                    e.code(),
                    "%s, at offset %d of topic %s".formatted(e.problem(), record.offset(), record.topic()),
                    e.remedy(),
                    e);
        }
    }

    /** The first message from an offset on that passes the test. */
    Optional<Found> first(long from, Predicate<Message> test) {
        return search(from, end(), test, true);
    }

    /** The last message that passes the test. The search goes back from the end in steps that double. */
    Optional<Found> last(Predicate<Message> test) {
        long start = start();
        long step = 4;
        for (long end = end(); end > start; end -= step, step *= 2) {
            Optional<Found> found = search(Math.max(start, end - step), end, test, false);
            if (found.isPresent()) {
                return found;
            }
        }
        return Optional.empty();
    }

    private Optional<Found> search(long from, long end, Predicate<Message> test, boolean first) {
        Optional<Found> match = Optional.empty();
        Stopwatch silence = Stopwatch.createStarted();
        seek(from);
        for (long at = from; at < end; ) {
            for (Found found : poll()) {
                if (found.offset() < end && test.test(found.message())) {
                    match = Optional.of(found);
                    if (first) {
                        return match;
                    }
                }
            }
            long reached = cluster.call(() -> consumer.position(partition, KafkaCluster.PATIENCE));
            if (reached > at) {
                at = reached;
                silence.reset().start();
            } else if (silence.elapsed().compareTo(KafkaCluster.PATIENCE) > 0) {
                throw new OutageException("Kafka has stopped sending topic " + partition.topic(), null);
            }
        }
        return match;
    }

    /** Makes the call in progress, or else the next, fail with an outage. May be called from any thread. */
    void interrupt() {
        consumer.wakeup();
        cluster.close();
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
        cluster.close();
    }
}
