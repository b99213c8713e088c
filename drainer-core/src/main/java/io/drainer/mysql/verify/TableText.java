package io.drainer.mysql.verify;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.model.table.Engine;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.mysql.server.catalog.ExactDefaults;
import io.drainer.mysql.server.catalog.ExactMembers;
import io.drainer.mysql.server.catalog.PrintedTable;
import io.drainer.spi.ContentionException;
import io.drainer.spi.verify.DefinitionText;
import io.drainer.spi.verify.Renaming;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads SHOW CREATE TABLE, without what differs between two equal tables. */
record TableText(Session session, TableName table, Renaming names, boolean alike) {
    /** The server prints a column's collation or not, according to how it was declared. */
    private static final Pattern COLUMN = Pattern.compile(
            "(" + PrintedTable.NAME
                    + ") (\\w+(?:\\((?:'(?:[^'\\\\]|\\\\.)*+'|[^')])*+\\))?)(?: CHARACTER SET \\w+)?(?: COLLATE \\w+)?(.*)",
            Pattern.DOTALL);

    /** A constraint that the server named, and the index that it made for one, begin with the name of their table. */
    private static final Pattern NAMED_AFTER_TABLE =
            Pattern.compile("^(CONSTRAINT|KEY) `(?:[^`]|``)*(_(?:ibfk|chk)_(?:[^`]|``)*+)`");

    /** Only a table from before MySQL 8.0.19 still has a display width that means nothing, and its copy does not. */
    private static final Pattern IDLE_WIDTH =
            Pattern.compile("^(?!tinyint\\(1\\))((?:tiny|small|medium|big)?int|year)\\(\\d+\\)$");

    /** The next number depends on rolled-back inserts, and where the files lie is each server's own business. */
    private static final Pattern OWN_OPTION =
            Pattern.compile("(?<=ENGINE=\\w{1,20}) AUTO_INCREMENT=\\d+| /\\*!50100 TABLESPACE " + PrintedTable.NAME
                    + " \\*/| (?:DATA|INDEX) DIRECTORY ?= ?'[^']*'");

    private static final Pattern ENGINE = Pattern.compile("^\\) ENGINE=(\\w+)");

    private static final Pattern PRINTED_BY_VERSION = Pattern.compile("convert\\(|utf8(?!mb)");

    static final DefinitionText BROKEN_MERGE_TABLE = new DefinitionText(
            false, false, List.of(), Set.of("ENGINE=MRG_MyISAM with a member that cannot be opened"));

    DefinitionText read() {
        return ServerError.unless(ServerError.BROKEN_MERGE_TABLE, () -> new Catalog(session).showCreateTable(table))
                .map(text -> read(renamed(text, table, names)))
                .orElse(BROKEN_MERGE_TABLE);
    }

    /** With the downstream's full names for the parents of foreign keys, and for the members of a MERGE table. */
    static PrintedTable renamed(byte[] text, TableName table, Renaming names) {
        Entry.Sql sql = new Entry.Sql(new Value.Bytes(text), table.schema(), Map.of());
        SqlEditor editor = new SqlEditor(sql);

        if (!(DdlReader.read(sql) instanceof Ddl.CreateTable create)) {
            throw new ContentionException("a view has replaced it");
        }
        for (Name name : Iterables.concat(create.parents(), create.clauses().mergeMembers())) {
            editor.rename(name, names.table().apply(name.value()));
        }
        return new PrintedTable(editor.result().text().bytes());
    }

    /** By the name of each column that the account may read; empty for one that holds no text. */
    static Map<String, String> collations(Session session, TableName table) {
        return ImmutableMap.copyOf(session.list(
                "SELECT column_name, collation_name FROM information_schema.columns WHERE table_schema = ? AND table_name = ?",
                row -> Map.entry(row.getString(1), Strings.nullToEmpty(row.getString(2))),
                table.schema(),
                table.table()));
    }

    static String collationOf(String column, Map<String, String> collations, Session session, TableName table) {
        if (!collations.containsKey(column)) {
            // The catalog lacks a column that the account may not read, so its values would not be compared. This has
            // the server say whether that is the reason, or DDL.
            session.execute("SELECT %s FROM %s LIMIT 0".formatted(SqlText.quote(column), SqlText.quote(table)));
        }
        return CommonDefinition.collationName(collations.getOrDefault(column, ""));
    }

    private DefinitionText read(PrintedTable printed) {
        Map<String, String> collations = collations(session, table);
        List<String> columns = new ArrayList<>();
        Set<String> rest = new LinkedHashSet<>();
        for (String item : printed.items()) {
            String line = NAMED_AFTER_TABLE.matcher(unified(item)).replaceFirst("$1 `$2`");
            Matcher column = COLUMN.matcher(line);
            if (column.matches()) {
                columns.add(column(column.group(1), column.group(2), column.group(3), collations));
            } else {
                rest.add(line);
            }
        }
        for (String line : Splitter.on('\n').trimResults().split(printed.options())) {
            rest.add(OWN_OPTION.matcher(unified(line)).replaceAll("").replaceAll("^\\) |,$", ""));
        }
        Matcher engine = ENGINE.matcher(printed.options());
        return new DefinitionText(
                false, !engine.find() || Engine.named(engine.group(1)).holdsRows(), columns, rest);
    }

    private String column(String quotedName, String printedType, String attributes, Map<String, String> collations) {
        String name = quotedName.substring(1, quotedName.length() - 1).replace("``", "`");
        String collation = collationOf(name, collations, session, table);
        String type = ExactMembers.declaration(session, table, name, printedType);
        String line = quotedName + " "
                + (attributes.startsWith(" unsigned zerofill")
                        ? type
                        : IDLE_WIDTH.matcher(type).replaceFirst("$1"))
                + (collation.isEmpty() ? "" : " COLLATE " + collation)
                + attributes;
        return ExactDefaults.in(session, table, name, line, value -> value.contains("?"));
    }

    /** A piece of a {@link PrintedTable} as characters, with its expressions as every version would print them. */
    private String unified(String printed) {
        String line = decode(printed.getBytes(ISO_8859_1));
        return PRINTED_BY_VERSION.matcher(line).find() ? ViewQuery.unifyExpressions(line, alike) : line;
    }

    /** A literal in another character set need not be UTF-8. Its bytes are spelt out, or any two would look the same. */
    private static String decode(byte[] text) {
        ByteBuffer bytes = ByteBuffer.wrap(text);
        CharBuffer characters = CharBuffer.allocate(4 * text.length);
        CharsetDecoder decoder = UTF_8.newDecoder();
        while (decoder.decode(bytes, characters, true).isError()) {
            characters.put("\\x%02X".formatted(bytes.get()));
        }
        return characters.flip().toString();
    }
}
