/**
 * Restates DDL for the downstream's flavour, or says what in it cannot be kept. {@link io.drainer.mysql.adapt.DdlAdapter}
 * is the one entry point, for the stream, the copy, {@code check} and {@code verify} alike.
 */
@NullMarked
package io.drainer.mysql.adapt;

import org.jspecify.annotations.NullMarked;
