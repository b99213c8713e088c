/** A table's definition, as its server's catalog gives it. */
@NullMarked
package io.drainer.model.table;

import org.jspecify.annotations.NullMarked;
