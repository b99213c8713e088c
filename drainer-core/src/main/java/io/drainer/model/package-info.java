/** The change model: all that sources, the relay log and sinks know of each other. */
@NullMarked
package io.drainer.model;

import org.jspecify.annotations.NullMarked;
