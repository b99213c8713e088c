/** Runs DDL on a MySQL or TiDB downstream, with the evidence that tells after a crash whether it ran. */
@NullMarked
package io.drainer.mysql.sink.schema;

import org.jspecify.annotations.NullMarked;
