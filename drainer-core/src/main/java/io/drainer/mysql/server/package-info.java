/** Reaching a MySQL or TiDB server over JDBC, on either side. */
@NullMarked
package io.drainer.mysql.server;

import org.jspecify.annotations.NullMarked;
