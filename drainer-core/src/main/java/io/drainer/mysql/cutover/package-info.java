/** Writes the SQL that gives a downstream the triggers and running events which replication leaves out. */
@NullMarked
package io.drainer.mysql.cutover;

import org.jspecify.annotations.NullMarked;
