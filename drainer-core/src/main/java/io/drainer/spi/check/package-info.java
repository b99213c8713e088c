/** What a product supplies to the prechecks, and what it is told for them. */
@NullMarked
package io.drainer.spi.check;

import org.jspecify.annotations.NullMarked;
