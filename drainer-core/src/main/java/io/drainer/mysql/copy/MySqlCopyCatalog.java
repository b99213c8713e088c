package io.drainer.mysql.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.checkpoint.TableName;
import io.drainer.mysql.ddl.TableFeatures;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.mysql.server.catalog.PrintedTable;
import io.drainer.spi.copy.CopyCatalog;
import java.util.List;
import java.util.Optional;

/** A catalog with a session of its own, and what a copy asks of it on both sides. */
abstract class MySqlCopyCatalog extends Catalog implements CopyCatalog {

    final Session server;
    final PrintedSql sql;

    MySqlCopyCatalog(Session server) {
        super(server);
        this.server = server;
        this.sql = new PrintedSql(server.flavour());
    }

    static List<TableName> members(TableName merge, PrintedTable printed) {
        return TableFeatures.union(new String(printed.bytes(), UTF_8), merge.schema());
    }

    @Override
    public Optional<List<TableName>> members(TableName merge) {
        return ServerError.unless(ServerError.BROKEN_MERGE_TABLE, () -> members(merge, printed(merge)));
    }

    @Override
    public List<String> parts(TableName table, Part kind) {
        String ofTable = server.has(Trait.CASE_SENSITIVE_CATALOG)
                ? " WHERE LOWER(table_schema) = LOWER(?) AND LOWER(table_name) = LOWER(?)"
                : " WHERE table_schema = ? AND table_name = ?";
        String query = switch (kind) {
            case COLUMN -> "SELECT column_name FROM information_schema.columns" + ofTable;
            case INDEX -> "SELECT index_name FROM information_schema.statistics" + ofTable;
            case PARTITIONING ->
                "SELECT partition_method FROM information_schema.partitions" + ofTable + " AND partition_method <> ''";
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
