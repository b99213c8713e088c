package io.drainer.spi.check;

import io.drainer.checkpoint.TableName;
import java.util.List;

/**
 * What an upstream has shown in this round. A downstream that knows the upstream's product may look for that product's
 * type here, and go on to the checks that need both servers.
 */
public interface CheckedUpstream {
    /** Its tables and views, whether the filter takes them or not. */
    List<TableName> tables();

    /** Its databases. An upstream that can be copied from has to add those without tables. */
    default List<String> databases() {
        return tables().stream().map(TableName::schema).distinct().toList();
    }
}
