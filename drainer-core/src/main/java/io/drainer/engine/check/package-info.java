/** Runs the prechecks of a node and of its two sides, and reports them. */
@NullMarked
package io.drainer.engine.check;

import org.jspecify.annotations.NullMarked;
