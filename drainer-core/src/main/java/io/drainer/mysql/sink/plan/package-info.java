/** Reduces and reorders row changes into few groups, wherever nothing can tell the difference. Knows no SQL. */
@NullMarked
package io.drainer.mysql.sink.plan;

import org.jspecify.annotations.NullMarked;
