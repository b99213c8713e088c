/** What the engine asks of an upstream and a downstream. */
@NullMarked
package io.drainer.spi;

import org.jspecify.annotations.NullMarked;
