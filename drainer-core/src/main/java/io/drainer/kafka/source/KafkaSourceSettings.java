package io.drainer.kafka.source;

import io.drainer.checkpoint.Position;
import io.drainer.kafka.KafkaSettings;

/** The {@code [source]} table of the configuration. */
public record KafkaSourceSettings(KafkaSettings cluster, String topic, Start start) {
    /** Where a node with no checkpoint begins. */
    public sealed interface Start {
        /** After everything that the topic holds now. */
        record Latest() implements Start {}

        /** At the oldest whole transaction that the topic still holds. */
        record Earliest() implements Start {}

        /** After a position of the publishing node's upstream. */
        record At(Position position) implements Start {}
    }
}
