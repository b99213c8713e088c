package io.drainer.mysql.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.base.Utf8;
import io.drainer.checkpoint.TableName;
import io.drainer.model.ColumnType;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.ExactDefaults;
import io.drainer.mysql.server.catalog.ExactMembers;
import io.drainer.mysql.server.catalog.PrintedTable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A table's columns as they are, where the server prints them otherwise. It prints six digits of a FLOAT, a question mark
 * for a character that utf8mb3 lacks, one spelling for a character that has two codes, and nothing for a dropped default.
 * Queries give the true values, with no privilege but SELECT and from a table with no rows too.
 */
record ExactColumns(Session server, TableName name, TableDefinition definition) {

    private static final Pattern MEMBER = Pattern.compile("x?" + PrintedTable.STRING);

    /** The table with true members and defaults. */
    PrintedTable corrected(PrintedTable printed) {
        List<String> items = new ArrayList<>(printed.items());
        for (int place = 0; place < definition.columns().size(); place++) {
            ColumnDefinition column = definition.columns().get(place);
            String characterSet = printed.characterSetOf(place);
            String item = ExactDefaults.in(
                    server, name, column.name(), items.get(place), text -> isDoubtful(text, characterSet));
            items.set(place, ExactMembers.areDoubtful(column, characterSet) ? withTrueMembers(column, item) : item);
        }
        return printed.withItems(items);
    }

    /** MariaDB 10 prints the bytes of a binary default as they are, which need not be text that a client may send. */
    private static boolean isDoubtful(String literal, String characterSet) {
        return literal.contains("?")
                || !Utf8.isWellFormed(literal.getBytes(ISO_8859_1))
                || (PrintedTable.printsTwoCodesAlike(characterSet)
                        && !CharMatcher.ascii().matchesAllOf(literal));
    }

    private String withTrueMembers(ColumnDefinition column, String item) {
        String masked = PrintedTable.masked(item);
        int start = masked.indexOf('(');
        int end = masked.indexOf(')');
        Iterator<ExactMembers.Member> members = ExactMembers.read(server, name, column.name(), column.declaration())
                .iterator();
        return item.substring(0, start)
                + MEMBER.matcher(item.substring(start, end))
                        .replaceAll(printed -> Matcher.quoteReplacement(
                                ExactDefaults.literal(members.next().hex(), printed.group())))
                + item.substring(end);
    }

    /** The clauses of an ALTER TABLE that drop the defaults which CREATE TABLE gives to all columns that may be NULL. */
    List<String> droppedDefaults(PrintedTable printed) {
        List<ColumnDefinition> dropped = new ArrayList<>();
        List<ColumnDefinition> neverPrinted = new ArrayList<>();
        for (int place = 0; place < definition.columns().size(); place++) {
            ColumnDefinition column = definition.columns().get(place);
            String masked = PrintedTable.masked(printed.items().get(place));
            if (column.nullable() && !column.generated() && !masked.contains(" DEFAULT ") && !column.autoIncrement()) {
                (column.type() == ColumnType.BLOB ? neverPrinted : dropped).add(column);
            }
        }
        if (!neverPrinted.isEmpty() && !haveDefaults(neverPrinted)) {
            neverPrinted.stream()
                    .filter(column -> !haveDefaults(List.of(column)))
                    .forEach(dropped::add);
        }
        return dropped.stream()
                .map(column -> "ALTER " + SqlText.quote(column.name()) + " DROP DEFAULT")
                .toList();
    }

    private boolean haveDefaults(List<ColumnDefinition> columns) {
        String query = columns.stream()
                .map(column -> "DEFAULT(t." + SqlText.quote(column.name()) + ")")
                .collect(joining(
                        ", ",
                        TableScan.SELECT,
                        " FROM (SELECT 1) one LEFT JOIN " + SqlText.quote(name) + " t ON FALSE"));
        return ServerError.unless(ServerError.NO_DEFAULT, () -> server.exists(query))
                .isPresent();
    }
}
