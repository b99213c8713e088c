/**
 * Decides which changes are this node's, and under which names they are applied. Start at {@link
 * io.drainer.mapping.Filter}, which answers for any name, or at {@link io.drainer.mapping.TableMap}, which answers for the
 * tables that an upstream has.
 */
@NullMarked
package io.drainer.mapping;

import org.jspecify.annotations.NullMarked;
