/** Reads definitions, checksums and rows of a MySQL server, so that they are the same on a correct replica. */
@NullMarked
package io.drainer.mysql.verify;

import org.jspecify.annotations.NullMarked;
