/** Checks of what a MySQL upstream writes to its binlog, and for how long it keeps it. */
@NullMarked
package io.drainer.mysql.checks.binlog;

import org.jspecify.annotations.NullMarked;
