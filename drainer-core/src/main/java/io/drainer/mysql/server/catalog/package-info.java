/** Table definitions, as a MySQL or TiDB server's information_schema gives them. */
@NullMarked
package io.drainer.mysql.server.catalog;

import org.jspecify.annotations.NullMarked;
