package io.drainer.mysql.copy;

import com.google.common.collect.Lists;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.mysql.ddl.MySqlDialect;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.spi.copy.CopyCatalog;
import java.util.List;
import java.util.Optional;

/** A catalog with a session of its own, and what a copy asks of it on both sides. */
abstract class MySqlCopyCatalog extends Catalog implements CopyCatalog {
    private static final String OF_TABLE = " WHERE table_schema = ? AND table_name = ?";

    final Session server;

    MySqlCopyCatalog(Session server) {
        super(server);
        this.server = server;
    }

    /** The members in a table's CREATE. */
    static List<TableName> members(Entry.Sql create) {
        return Lists.transform(
                ((Ddl.CreateTable) new MySqlDialect().read(create)).clauses().mergeMembers(), Name::value);
    }

    @Override
    public Optional<List<TableName>> members(TableName merge) {
        return ServerError.unless(
                ServerError.BROKEN_MERGE_TABLE, () -> members(PrintedSql.table(merge, printed(merge))));
    }

    @Override
    public List<String> parts(TableName table, Part kind) {
        String query = switch (kind) {
            case COLUMN -> "SELECT column_name FROM information_schema.columns" + OF_TABLE;
            case INDEX -> "SELECT index_name FROM information_schema.statistics" + OF_TABLE;
            case PARTITIONING ->
                "SELECT partition_method FROM information_schema.partitions" + OF_TABLE + " AND partition_method <> ''";
            case TRIGGER ->
                "SELECT trigger_name FROM information_schema.triggers WHERE event_object_schema = ? AND event_object_table = ?";
        };
        return server.texts(query, table.schema(), table.table());
    }

    @Override
    public void close() {
        server.close();
    }
}
