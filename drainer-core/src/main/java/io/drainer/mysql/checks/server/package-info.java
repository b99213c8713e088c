/** Checks of the two servers and of the accounts on them. */
@NullMarked
package io.drainer.mysql.checks.server;

import org.jspecify.annotations.NullMarked;
