/** Filters and routes on real servers. */
package io.drainer.it.filter;
