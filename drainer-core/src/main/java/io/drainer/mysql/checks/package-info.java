/** The checks of MySQL and TiDB servers. This package says which are made, and those below it make them. */
@NullMarked
package io.drainer.mysql.checks;

import org.jspecify.annotations.NullMarked;
