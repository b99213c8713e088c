/** Reading MySQL's binary JSON, and writing SQL that rebuilds a document exactly. */
@NullMarked
package io.drainer.mysql.json;

import org.jspecify.annotations.NullMarked;
