/** The binary forms that the binlog, JSON documents and TiDB's rows have in common. */
@NullMarked
package io.drainer.mysql.codec;

import org.jspecify.annotations.NullMarked;
