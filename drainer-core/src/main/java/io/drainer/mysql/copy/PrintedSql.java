package io.drainer.mysql.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.mysql.ddl.UpstreamMeaning;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.PrintedTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Makes statements like those in a server's binlog of text that it has printed, or that we have written in its words. */
record PrintedSql(Flavour writer) {
    /** Nothing that a server has printed is refused or read otherwise under these. */
    private static final Map<String, String> SETTINGS = Map.of(
            "character_set_client", "45",
            "collation_connection", "45",
            "sql_mode", "'ALLOW_INVALID_DATES,NO_ENGINE_SUBSTITUTION'",
            "time_zone", "'+00:00'",
            "explicit_defaults_for_timestamp", "1",
            "default_table_encryption", "0",
            "sql_require_primary_key", "0");

    Entry.Sql statement(String text) {
        return UpstreamMeaning.explicit(unlabelled(text), writer);
    }

    private static Entry.Sql unlabelled(String text) {
        return new Entry.Sql(new Value.Bytes(text.getBytes(UTF_8)), "", SETTINGS);
    }

    Entry.Sql table(TableName name, PrintedTable printed) {
        return definition(name, printed.bytes(), Map.of());
    }

    /** In this order, each passes over a name that is of the other kind. All servers read them alike. */
    static List<Entry.Sql> removal(TableName name) {
        return Stream.of("TABLE", "VIEW")
                .map(kind -> unlabelled("DROP %s IF EXISTS %s".formatted(kind, SqlText.quote(name))))
                .toList();
    }

    /** The definition of an object that keeps some settings of the session that made it. */
    Entry.Sql definition(TableName name, byte[] text, Map<String, String> ownSettings) {
        Map<String, String> settings = new HashMap<>(SETTINGS);
        settings.putAll(ownSettings);
        return UpstreamMeaning.explicit(new Entry.Sql(new Value.Bytes(text), name.schema(), settings), writer);
    }
}
