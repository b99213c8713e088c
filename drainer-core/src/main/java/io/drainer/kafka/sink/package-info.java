/** The downstream {@code db-type = "kafka"}: partition 0 of one topic, written in Kafka's transactions. */
@NullMarked
package io.drainer.kafka.sink;

import org.jspecify.annotations.NullMarked;
