/** The SQL of a copy: snapshots at known binlog positions, scans, exact definitions, and the emptying of targets. */
@NullMarked
package io.drainer.mysql.copy;

import org.jspecify.annotations.NullMarked;
