/** What a logged statement is, and the names in it. */
@NullMarked
package io.drainer.model.statement;

import org.jspecify.annotations.NullMarked;
