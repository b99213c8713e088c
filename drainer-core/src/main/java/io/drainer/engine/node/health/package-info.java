/** How a running node is doing: its outages, its lag, and the report that it publishes. */
@NullMarked
package io.drainer.engine.node.health;

import org.jspecify.annotations.NullMarked;
