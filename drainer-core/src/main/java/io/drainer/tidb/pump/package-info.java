/** Streams from the Pumps, and their merge into commit order. */
@NullMarked
package io.drainer.tidb.pump;

import org.jspecify.annotations.NullMarked;
