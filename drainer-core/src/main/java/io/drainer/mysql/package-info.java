/** The MySQL family, as an upstream and as a downstream. */
@NullMarked
package io.drainer.mysql;

import org.jspecify.annotations.NullMarked;
