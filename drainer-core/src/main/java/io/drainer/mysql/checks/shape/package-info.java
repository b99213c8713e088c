/** Finds out, while a node runs, whether a downstream table has the shape that its sources had at the node's position. */
@NullMarked
package io.drainer.mysql.checks.shape;

import org.jspecify.annotations.NullMarked;
