/** All that a checkpoint holds, and the one way in which it is saved. */
@NullMarked
package io.drainer.state;

import org.jspecify.annotations.NullMarked;
