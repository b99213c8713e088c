/** TiDB's tables as they were at each point of the stream, rebuilt from its history of DDL jobs. */
@NullMarked
package io.drainer.tidb.schema;

import org.jspecify.annotations.NullMarked;
