package io.drainer.mysql.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.PrintedTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Makes statements like those in a binlog of text that the server has printed, or that we have written. */
final class PrintedSql {
    /** Nothing that a server has printed is refused or read otherwise under these. */
    private static final Map<String, String> SETTINGS = Map.of(
            "character_set_client", "45",
            "collation_connection", "45",
            "sql_mode", "'ALLOW_INVALID_DATES,NO_ENGINE_SUBSTITUTION'",
            "time_zone", "'+00:00'",
            "explicit_defaults_for_timestamp", "1",
            "default_table_encryption", "0",
            "sql_require_primary_key", "0");

    private PrintedSql() {}

    static Entry.Sql statement(String text) {
        return new Entry.Sql(new Value.Bytes(text.getBytes(UTF_8)), "", SETTINGS);
    }

    static Entry.Sql table(TableName name, PrintedTable printed) {
        return new Entry.Sql(new Value.Bytes(printed.bytes()), name.schema(), SETTINGS);
    }

    /** In this order, each passes over a name that is of the other kind. */
    static List<Entry.Sql> removal(TableName name) {
        return Stream.of("TABLE", "VIEW")
                .map(kind -> statement("DROP %s IF EXISTS %s".formatted(kind, SqlText.quote(name))))
                .toList();
    }

    /** The definition of an object that keeps some settings of the session that made it. */
    static Entry.Sql definition(TableName name, byte[] text, Map<String, String> ownSettings) {
        Map<String, String> settings = new HashMap<>(SETTINGS);
        settings.putAll(ownSettings);
        return new Entry.Sql(new Value.Bytes(text), name.schema(), settings);
    }
}
