/** The MySQL upstream: its row binlog as a change stream. */
@NullMarked
package io.drainer.mysql.binlog;

import org.jspecify.annotations.NullMarked;
