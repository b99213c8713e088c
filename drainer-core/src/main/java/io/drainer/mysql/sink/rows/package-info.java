/** Turns row changes into multi-row SQL whose row counts prove that each change found its row. */
@NullMarked
package io.drainer.mysql.sink.rows;

import org.jspecify.annotations.NullMarked;
