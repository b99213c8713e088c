/** The prechecks of MySQL servers. */
@NullMarked
package io.drainer.mysql.checks;

import org.jspecify.annotations.NullMarked;
