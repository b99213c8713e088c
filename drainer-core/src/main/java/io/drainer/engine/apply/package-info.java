/** From the relay log to the sink: batches, checkpoints, claims, and the search for a failing transaction. */
@NullMarked
package io.drainer.engine.apply;

import org.jspecify.annotations.NullMarked;
