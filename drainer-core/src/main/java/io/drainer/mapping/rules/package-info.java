/** The filters and routes as the user wrote them, as they are stored, and compiled. They match names, and keep no state. */
@NullMarked
package io.drainer.mapping.rules;

import org.jspecify.annotations.NullMarked;
