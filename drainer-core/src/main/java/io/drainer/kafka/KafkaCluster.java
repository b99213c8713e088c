package io.drainer.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.model.error.OutageException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** A way to ask a Kafka cluster, which also makes the settings of other clients and explains their failures. */
public final class KafkaCluster implements AutoCloseable {
    /** A cluster that takes longer over one question is out of service. */
    public static final Duration PATIENCE = Duration.ofSeconds(15);

    private final KafkaSettings settings;
    private final Admin admin;

    public KafkaCluster(KafkaSettings settings) {
        this.settings = settings;
        this.admin = call(() -> Admin.create(clientProperties(Map.of())));
    }

    public Admin admin() {
        return admin;
    }

    /** The given properties, overridden by the user's, which are never {@linkplain KafkaSettings#RESERVED reserved}. */
    public Map<String, Object> clientProperties(Map<String, Object> own) {
        Map<String, Object> properties = new HashMap<>(own);
        properties.put("bootstrap.servers", settings.addresses());
        properties.put("client.id", "drainer");
        properties.put("enable.metrics.push", false);
        properties.put("metric.reporters", "");
        properties.putAll(settings.properties());
        return properties;
    }

    /** The id that Kafka gave the topic when it was created; empty if there is no such topic. */
    public Optional<String> topicId(String topic) {
        try {
            return Optional.of(await(admin.describeTopics(List.of(topic)).allTopicNames()))
                    .map(topics -> requireNonNull(topics.get(topic)).topicId().toString());
        } catch (OutageException e) {
            if (Throwables.getRootCause(e) instanceof UnknownTopicOrPartitionException) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** The end of the topic's partition 0, with any open transaction. */
    public long endOffset(String topic) {
        TopicPartition partition = new TopicPartition(topic, 0);
        return await(admin.listOffsets(Map.of(partition, OffsetSpec.latest())).partitionResult(partition))
                .offset();
    }

    @CanIgnoreReturnValue
    public <T> T await(Future<T> answer) {
        try {
            return requireNonNull(Uninterruptibles.getUninterruptibly(answer, PATIENCE));
        } catch (TimeoutException e) {
            throw new OutageException(
                    "Kafka at %s has not answered for %d s".formatted(settings, PATIENCE.toSeconds()), e);
        } catch (ExecutionException e) {
            throw explain(requireNonNull(e.getCause()));
        }
    }

    /** Runs a client's method, and sorts its failure into an outage or a fault. */
    public <T> T call(Supplier<T> work) {
        try {
            return work.get();
        } catch (KafkaException | IllegalStateException e) {
            throw explain(e);
        }
    }

    public void run(Runnable work) {
        var unused = call(() -> {
            work.run();
            return true;
        });
    }

    public RuntimeException explain(Throwable failure) {
        return KafkaFailures.translate(settings, failure);
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
