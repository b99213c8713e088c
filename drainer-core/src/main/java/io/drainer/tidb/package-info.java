/** The TiDB upstream: the binlogs of all Pumps, merged by commit ts and decoded with the schema of their time. */
@NullMarked
package io.drainer.tidb;

import org.jspecify.annotations.NullMarked;
