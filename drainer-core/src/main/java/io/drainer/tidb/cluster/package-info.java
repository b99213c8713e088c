/** Clients of a TiDB cluster's PD, registry and status ports. */
@NullMarked
package io.drainer.tidb.cluster;

import org.jspecify.annotations.NullMarked;
