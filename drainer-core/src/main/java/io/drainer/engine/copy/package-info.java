/** Copies existing tables, each group of linked tables from a snapshot at a known position. */
@NullMarked
package io.drainer.engine.copy;

import org.jspecify.annotations.NullMarked;
