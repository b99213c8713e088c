/** The MySQL or TiDB downstream: its one applying connection, and the lock that makes it the only one. */
@NullMarked
package io.drainer.mysql.sink;

import org.jspecify.annotations.NullMarked;
