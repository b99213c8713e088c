/** Whole migrations between servers of unlike versions and families. */
package io.drainer.it.pairs;
