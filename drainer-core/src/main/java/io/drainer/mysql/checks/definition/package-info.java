/** Whether the downstream would take the definitions that the node has yet to create there. */
@NullMarked
package io.drainer.mysql.checks.definition;

import org.jspecify.annotations.NullMarked;
