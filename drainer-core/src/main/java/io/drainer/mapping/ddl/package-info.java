/**
 * What becomes of a logged statement under the rules: it is left out, rewritten for its targets, answered by a copy, or
 * refused. {@link io.drainer.mapping.ddl.StatementFilter} is the way in.
 */
@NullMarked
package io.drainer.mapping.ddl;

import org.jspecify.annotations.NullMarked;
