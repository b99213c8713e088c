/** What a copy asks of the upstream that it reads and of the downstream that it fills. */
@NullMarked
package io.drainer.spi.copy;

import org.jspecify.annotations.NullMarked;
