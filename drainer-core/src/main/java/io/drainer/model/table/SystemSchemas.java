package io.drainer.model.table;

import com.google.common.collect.ImmutableSet;

/** The databases that a server keeps for itself, in lower case. */
public final class SystemSchemas {
    public static final ImmutableSet<String> OF_MYSQL =
            ImmutableSet.of("mysql", "sys", "information_schema", "performance_schema");

    /** Those of any flavour. None is ever replicated. */
    public static final ImmutableSet<String> ALL = ImmutableSet.<String>builder()
            .addAll(OF_MYSQL)
            .add("metrics_schema")
            .build();

    /** Where nodes keep their own tables in a downstream, as TiDB Binlog's drainer does. It is not replicated either. */
    public static final String OWN = "tidb_binlog";

    private SystemSchemas() {}
}
