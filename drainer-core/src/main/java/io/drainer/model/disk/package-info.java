/** What the relay log and the file output share in their use of the disk. */
@NullMarked
package io.drainer.model.disk;

import org.jspecify.annotations.NullMarked;
