/** Checks of the tables of a MySQL or TiDB downstream. */
@NullMarked
package io.drainer.mysql.checks.table;

import org.jspecify.annotations.NullMarked;
