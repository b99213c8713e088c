/** Decodes the rows in TiDB's binlogs into the change model. */
@NullMarked
package io.drainer.tidb.row;

import org.jspecify.annotations.NullMarked;
