/** Compares the rows of one table by checksums, and names those that differ. */
@NullMarked
package io.drainer.engine.verify.rows;

import org.jspecify.annotations.NullMarked;
