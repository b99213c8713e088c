package io.drainer.mysql.verify;

import com.google.common.collect.Lists;
import io.drainer.checkpoint.TableName;
import io.drainer.model.ColumnType;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.ExactMembers;
import io.drainer.mysql.server.catalog.PrintedTable;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The members of a table's ENUM and SET columns, as exact as both of two unlike servers can give them. */
record PortableMembers(Session session, TableName table, ServerPair servers) {
    private static final Pattern MEMBER = Pattern.compile("x?" + PrintedTable.STRING);

    TableDefinition in(TableDefinition printed) {
        if (printed.columns().stream().noneMatch(PortableMembers::hasMembers)) {
            return printed;
        }
        Map<String, String> collations = TableText.collations(session, table);
        return printed.withColumns(Lists.transform(
                printed.columns(),
                column -> hasMembers(column) ? column.withDeclaration(forRows(column, collations)) : column));
    }

    /** The catalog of MySQL 5.7 cuts a declaration off at a byte that is no text, so such members go by their numbers alone. */
    private String forRows(ColumnDefinition column, Map<String, String> collations) {
        String type = of(column.name(), column.declaration(), collations);
        return isBinary(column.name(), collations) && (type.contains("?") || !type.endsWith(")"))
                ? type.substring(0, type.indexOf('(')) + "('?')"
                : type;
    }

    /** MySQL 8 gives such a column no collation. */
    private static boolean isBinary(String column, Map<String, String> collations) {
        return collations.getOrDefault(column, "").matches("|binary");
    }

    private static boolean hasMembers(ColumnDefinition column) {
        return column.type() == ColumnType.ENUM || column.type() == ColumnType.SET;
    }

    /** The type of one column, given how the server prints it. */
    String of(String column, String printed, Map<String, String> collations) {
        if (isBinary(column, collations)) {
            // Each server prints bytes that are no text in its own way, and some lose them.
            return MEMBER.matcher(printed).replaceAll(member -> {
                boolean isPlain = member.group().startsWith("'") && Phrase.isPlain(member.group());
                return Matcher.quoteReplacement(isPlain ? member.group() : "'?'");
            });
        }
        return servers.knowsMembers() ? ExactMembers.declaration(session, table, column, printed) : printed;
    }
}
