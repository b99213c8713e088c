package io.drainer.kafka.sink;

import io.drainer.kafka.KafkaCluster;
import io.drainer.kafka.KafkaSettings;
import io.drainer.model.error.Phrases;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Verdict;

/** Whether Kafka can be reached, and lets this client in. */
record BrokersCheck(KafkaSettings settings) implements Check {
    @Override
    public Verdict judge() {
        try (KafkaCluster cluster = new KafkaCluster(settings)) {
            int brokers =
                    cluster.await(cluster.admin().describeCluster().nodes()).size();
            return Verdict.pass(
                    "connected to Kafka at %s, which has %s".formatted(settings, Phrases.count(brokers, "broker")));
        }
    }
}
