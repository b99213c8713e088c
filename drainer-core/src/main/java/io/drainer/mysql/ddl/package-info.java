/** Reads the kind of a logged statement and the names in it, and edits its bytes. It is not a parser: whatever else a statement holds is passed over. */
@NullMarked
package io.drainer.mysql.ddl;

import org.jspecify.annotations.NullMarked;
