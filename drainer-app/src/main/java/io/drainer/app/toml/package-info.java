/** Reads the keys of a TOML file, whichever they are, and collects all that is wrong with them. */
@NullMarked
package io.drainer.app.toml;

import org.jspecify.annotations.NullMarked;
