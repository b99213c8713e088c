/** Compares the definitions of tables and views. */
@NullMarked
package io.drainer.engine.verify.definition;

import org.jspecify.annotations.NullMarked;
