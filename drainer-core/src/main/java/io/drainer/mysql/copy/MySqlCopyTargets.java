package io.drainer.mysql.copy;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.copy.CopyTargets;
import io.drainer.spi.copy.TargetCatalog;
import java.util.List;

/** MySQL or TiDB as the side that a copy fills. */
public record MySqlCopyTargets(Endpoint endpoint) implements CopyTargets {
    @Override
    public TargetCatalog catalog() {
        return new MySqlTargetCatalog(endpoint);
    }

    @Override
    public List<Entry.Sql> removal(TableName name) {
        return Definitions.removal(name);
    }

    @Override
    public Entry.Sql collating(String database, String collation) {
        return Definitions.statement("ALTER DATABASE %s COLLATE `%s`".formatted(SqlText.quote(database), collation));
    }

    @Override
    public boolean lacksConnections(Throwable failure) {
        return MySqlCopyCatalog.lacksConnections(failure);
    }
}
