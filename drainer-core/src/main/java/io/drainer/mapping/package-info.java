/** Decides which changes are this node's, and under which names they are applied. */
@NullMarked
package io.drainer.mapping;

import org.jspecify.annotations.NullMarked;
