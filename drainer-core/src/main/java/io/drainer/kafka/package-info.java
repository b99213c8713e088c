/** Kafka, as an upstream and as a downstream, and how both reach a cluster. */
@NullMarked
package io.drainer.kafka;

import org.jspecify.annotations.NullMarked;
