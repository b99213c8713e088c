package io.drainer.kafka.sink;

import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Ints;
import io.drainer.kafka.KafkaCluster;
import io.drainer.model.error.OutageException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** A topic's transactional producer. Creating it fences any earlier one, of any node, and settles that one's open transaction. */
final class Transactions implements AutoCloseable {
    /** Room for the framing that Kafka counts towards a message's size. */
    private static final int FRAMING_BYTES = 1 << 10;

    private static final long BUFFER_BYTES = 32 << 20;

    private final KafkaCluster cluster;
    private final String topic;
    private final Producer<byte[], byte[]> producer;

    /** Later messages fail only because of it. */
    private final AtomicReference<@Nullable Exception> firstFailure = new AtomicReference<>();

    private boolean open;
    private @Nullable Future<RecordMetadata> lastSent;

    Transactions(KafkaCluster cluster, String topic, KafkaSinkSettings settings) {
        this.cluster = cluster;
        this.topic = topic;
        this.producer = cluster.call(() -> new KafkaProducer<>(
                cluster.clientProperties(properties(topic, settings)),
                new ByteArraySerializer(),
                new ByteArraySerializer()));
        try {
            cluster.run(producer::initTransactions);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private static Map<String, Object> properties(String topic, KafkaSinkSettings settings) {
        boolean relay = settings.format() == KafkaSinkSettings.Format.RELAY;
        long largest = (long) settings.maxMessageBytes() + FRAMING_BYTES;
        return ImmutableMap.<String, Object>builder()
                .put("transactional.id", Receipt.group(topic))
                .put("acks", "all")
                // One upstream transaction, of any size, is one Kafka transaction.
                .put("transaction.timeout.ms", (int) Duration.ofMinutes(10).toMillis())
                .put("max.block.ms", KafkaCluster.PATIENCE.toMillis())
                .put("request.timeout.ms", (int) KafkaCluster.PATIENCE.toMillis())
                .put("delivery.timeout.ms", (int)
                        KafkaCluster.PATIENCE.multipliedBy(2).toMillis())
                .put("retry.backoff.ms", 20)
                .put("max.request.size", Ints.saturatedCast(largest))
                // A bound, not an allocation. Only the relay format sends more than a batch between two commits.
                .put("buffer.memory", relay ? BUFFER_BYTES : BUFFER_BYTES + largest)
                .put("batch.size", 1 << 18)
                .put("compression.type", relay ? "lz4" : "none")
                .buildOrThrow();
    }

    /** Waits, with the producer's own back-off, until a broker knows the topic. */
    void awaitTopic() {
        var unused = cluster.call(() -> producer.partitionsFor(topic));
    }

    void send(byte[] message) {
        begin();
        lastSent = cluster.call(() -> producer.send(
                new ProducerRecord<>(topic, 0, null, message),
                (unused, failure) -> firstFailure.compareAndSet(null, failure)));
    }

    private void begin() {
        if (!open) {
            cluster.run(producer::beginTransaction);
            open = true;
        }
    }

    /** Waits for what was sent, and returns the offset after it: {@code before} if this transaction has no message. */
    long awaitSentAfter(long before) {
        cluster.run(producer::flush);
        Exception failure = firstFailure.get();
        if (failure != null) {
            throw cluster.explain(failure);
        }
        long end = lastSent == null ? before : cluster.await(lastSent).offset() + 1;
        if (lastSent != null && end <= before) {
            // The next connection finds out why.
            throw new OutageException("the offsets of topic " + topic + " have gone back", null);
        }
        return end;
    }

    @SuppressWarnings("removal") // its replacement needs a consumer, and this group has none
    void commit(Receipt receipt) {
        begin();
        cluster.run(() -> {
            producer.sendOffsetsToTransaction(
                    Map.of(new TopicPartition(topic, 0), receipt.toOffset()),
                    new ConsumerGroupMetadata(Receipt.group(topic)));
            producer.commitTransaction();
        });
        open = false;
        lastSent = null;
    }

    /** May be called from any thread. An open transaction is aborted by the next producer, or when it times out. */
    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }
}
