/** Compares a node's tables on the two sides while both change, and writes nothing. */
@NullMarked
package io.drainer.engine.verify;

import org.jspecify.annotations.NullMarked;
