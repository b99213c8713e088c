/** Takes over the positions of older tools: TiDB DM, and the Go drainer of TiDB Binlog. */
@NullMarked
package io.drainer.tidb.adopt;

import org.jspecify.annotations.NullMarked;
