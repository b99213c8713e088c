/** Shows a person how far a long job has got. */
@NullMarked
package io.drainer.engine.progress;

import org.jspecify.annotations.NullMarked;
