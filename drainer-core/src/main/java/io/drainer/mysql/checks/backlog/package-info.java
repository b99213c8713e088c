/** The DDL that the upstream has logged after a node's position. It may account for a difference between the two sides. */
@NullMarked
package io.drainer.mysql.checks.backlog;

import org.jspecify.annotations.NullMarked;
