package io.drainer.mysql.verify;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.mysql.ddl.UpstreamMeaning;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.mysql.server.catalog.ExactDefaults;
import io.drainer.mysql.server.catalog.PrintedTable;
import io.drainer.spi.verify.Renaming;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** SHOW CREATE TABLE with the downstream's names, with every collation that the server leaves out, and with exact defaults and members. */
record ExplicitTable(Session session, Catalog catalog, TableName table, Renaming names, ServerPair servers) {
    private static final Map<String, String> SETTINGS = Map.of(
            "character_set_client", "45",
            "collation_connection", "45",
            "sql_mode", "'ALLOW_INVALID_DATES'",
            "explicit_defaults_for_timestamp", "1");

    /** For {@linkplain PrintedTable#masked masked} text, as the others are. */
    private static final Pattern COLUMN = Pattern.compile(
            "(`_*`) (\\w+)(?:\\([^)]*\\))?(?: /\\*.*?\\*/)?((?: CHARACTER SET \\w+)?(?: COLLATE \\w+)?)");

    private static final Pattern MEMBERS = Pattern.compile("(`_*`) ((?:enum|set)\\([^)]*\\))");
    private static final Pattern BARE_CHARSET = Pattern.compile(" DEFAULT CHARSET=(\\w++)(?! COLLATE=)");
    private static final Pattern SEQUENCE = Pattern.compile("\\b(?:next|last|set)val\\(((?:(`_*`)\\.)?(`_*`))");

    Entry.Sql read() {
        PrintedTable printed = TableText.renamed(catalog.showCreateTable(table), table, names);
        Map<String, String> collations = TableText.collations(session, table);
        List<String> items = openingSequences(
                printed,
                () -> printed.items().stream()
                        .map(item -> withSequences(withMembers(explicit(item, collations), collations)))
                        .toList());
        String text = withDefaultCollation(
                printed.withItems(items).named(names.table().apply(table)).toString());
        return UpstreamMeaning.explicit(
                new Entry.Sql(
                        new Value.Bytes(text.getBytes(ISO_8859_1)),
                        names.table().apply(table).schema(),
                        SETTINGS),
                session.flavour());
    }

    /** To tell any default of a table, MariaDB opens its sequences for writing, which a READ ONLY session may not. It writes nothing. */
    private <T> T openingSequences(PrintedTable printed, Supplier<T> reading) {
        if (!SEQUENCE.matcher(PrintedTable.masked(printed.toString())).find()) {
            return reading.get();
        }
        session.execute("SET SESSION TRANSACTION READ WRITE");
        try {
            return reading.get();
        } finally {
            session.execute("SET SESSION TRANSACTION READ ONLY");
        }
    }

    private String explicit(String item, Map<String, String> collations) {
        Matcher column = COLUMN.matcher(PrintedTable.masked(item));
        if (!column.lookingAt()) {
            return item;
        }
        String name = PrintedTable.unquote(item.substring(0, column.end(1)));
        String collation = TableText.collationOf(name, collations, session, table);
        String line = collation.isEmpty()
                ? item
                : "%s CHARACTER SET %s COLLATE %s%s"
                        .formatted(
                                item.substring(0, column.start(3)),
                                PortableTable.characterSet(collation),
                                collation,
                                item.substring(column.end()));
        // The default of a TEXT or BLOB is an expression, even where it is printed as a string.
        boolean isExpression = column.group(2).matches(".*(text|blob)");
        return ExactDefaults.in(session, table, name, line, value -> !isExpression && !Phrase.isPlain(value));
    }

    private String withMembers(String item, Map<String, String> collations) {
        Matcher column = MEMBERS.matcher(PrintedTable.masked(item));
        if (!column.lookingAt()) {
            return item;
        }
        String name = PrintedTable.unquote(item.substring(0, column.end(1)));
        String printed =
                new String(item.substring(column.start(2), column.end()).getBytes(ISO_8859_1), UTF_8);
        return item.substring(0, column.start(2))
                + asPrinted(new PortableMembers(session, table, servers).of(name, printed, collations))
                + item.substring(column.end());
    }

    private static String asPrinted(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }

    private String withDefaultCollation(String create) {
        Matcher charset = BARE_CHARSET.matcher(PrintedTable.masked(create));
        if (!charset.find()) {
            return create;
        }
        return catalog.primaryCollation(charset.group(1))
                .map(primary -> new StringBuilder(create)
                        .insert(charset.end(), " COLLATE=" + primary.name())
                        .toString())
                .orElse(create);
    }

    /** A default may draw on a sequence, which routes rename like a table. */
    private String withSequences(String item) {
        StringBuilder renamed = new StringBuilder();
        int copied = 0;
        for (Matcher call = SEQUENCE.matcher(PrintedTable.masked(item)); call.find(); copied = call.end()) {
            TableName sequence = new TableName(
                    call.group(2) == null
                            ? table.schema()
                            : PrintedTable.unquote(item.substring(call.start(2), call.end(2))),
                    PrintedTable.unquote(item.substring(call.start(3), call.end(3))));
            renamed.append(item, copied, call.start(1))
                    .append(asPrinted(SqlText.quote(names.table().apply(sequence))));
        }
        return renamed + item.substring(copied);
    }
}
