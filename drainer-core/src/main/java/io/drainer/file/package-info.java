/** The downstream {@code db-type = "file"}: the files of TiDB Binlog, which its reparo tool reads. */
@NullMarked
package io.drainer.file;

import org.jspecify.annotations.NullMarked;
