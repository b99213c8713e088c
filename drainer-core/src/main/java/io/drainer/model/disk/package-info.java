/** Files that only their owner may read, and text files that people write. */
@NullMarked
package io.drainer.model.disk;

import org.jspecify.annotations.NullMarked;
