/** What the checks read from the two sides: each fact once, and for all tables together. */
@NullMarked
package io.drainer.mysql.checks.facts;

import org.jspecify.annotations.NullMarked;
