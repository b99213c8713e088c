/** The upstream {@code type = "kafka"}: a topic that another node fills in the relay format. */
@NullMarked
package io.drainer.kafka.source;

import org.jspecify.annotations.NullMarked;
