/** A node's own files in data-dir, by which its processes on one machine take over from each other. */
@NullMarked
package io.drainer.engine.node.folder;

import org.jspecify.annotations.NullMarked;
