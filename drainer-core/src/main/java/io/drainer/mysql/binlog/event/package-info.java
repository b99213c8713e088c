/** Turns the bytes of a MySQL binlog into a change stream. Nothing here touches the network. */
@NullMarked
package io.drainer.mysql.binlog.event;

import org.jspecify.annotations.NullMarked;
