/** What the two output formats of TiDB Binlog, for files and for Kafka, have in common. */
@NullMarked
package io.drainer.mysql.export;

import org.jspecify.annotations.NullMarked;
