/** The two ways in which work fails: an outage, which is retried, and a fault, which needs a person. */
@NullMarked
package io.drainer.model.error;

import org.jspecify.annotations.NullMarked;
