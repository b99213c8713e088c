/** One node's life: taking its node-id, finding its start, receiving and applying through outages, and leaving. */
@NullMarked
package io.drainer.engine.node;

import org.jspecify.annotations.NullMarked;
