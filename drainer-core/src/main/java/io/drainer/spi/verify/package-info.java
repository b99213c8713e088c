/** What a comparison asks of its two sides: definitions as text, and rows as checksums. */
@NullMarked
package io.drainer.spi.verify;

import org.jspecify.annotations.NullMarked;
