/** Finds nodes that would pass the same rows round and round. */
@NullMarked
package io.drainer.mysql.checks.loop;

import org.jspecify.annotations.NullMarked;
