/** Tests of a whole node that applies a backlog on several lanes. */
@NullMarked
package io.drainer.it.lanes;

import org.jspecify.annotations.NullMarked;
