/** Tells a difference from lag, by the binlog between the node's position and the upstream's. */
@NullMarked
package io.drainer.engine.verify.lag;

import org.jspecify.annotations.NullMarked;
