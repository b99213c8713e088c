package io.drainer.mysql.copy;

import io.drainer.mysql.server.Trait;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import com.google.common.base.Utf8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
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
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A table's columns as they are, where the server prints them otherwise. It prints six digits of a FLOAT, a question mark
 * for a character that utf8mb3 lacks, one spelling for a character that has two codes, and nothing for a dropped default.
 * Queries give the true values, with no privilege but SELECT and from a table with no rows too.
 */
record ExactColumns(Session server, TableName name, TableDefinition definition) {

    private static final Pattern MEMBER = Pattern.compile("x?" + PrintedTable.STRING);
    private static final Pattern TWO_CODES_FOR_ONE_CHARACTER =
            Pattern.compile("(?:CHARSET=|CHARACTER SET )(?:big5|cp932|eucjpms|sjis|ujis)");

    /** In a table that has none of these, a question mark among the members is just that. */
    private static final Pattern BEYOND_UTF8MB3 = Pattern.compile("(?:CHARSET=|CHARACTER SET )(?:utf8mb4|utf16|utf32|gb18030|binary)");

    /** The table with true members and defaults. */
    PrintedTable corrected(PrintedTable printed) {
        boolean ambiguous =
                TWO_CODES_FOR_ONE_CHARACTER.matcher(printed.toString()).find();
        Predicate<String> doubtful =
                text -> text.contains("?") || (ambiguous && !CharMatcher.ascii().matchesAllOf(text));
        boolean beyondUtf8mb3 = BEYOND_UTF8MB3.matcher(printed.toString()).find();
        List<String> items = new ArrayList<>(printed.items());
        for (int place = 0; place < definition.columns().size(); place++) {
            ColumnDefinition column = definition.columns().get(place);
            // MariaDB 10 prints the bytes of a binary default as they are, which need not be text that a client may send.
            String item = ExactDefaults.in(server, name, column.name(), items.get(place), doubtful.or(text -> !Utf8.isWellFormed(text.getBytes(ISO_8859_1))));
            boolean hasMembers = column.type() == ColumnType.ENUM || column.type() == ColumnType.SET;
            items.set(place, hasMembers && doubtful.test(column.declaration()) && (ambiguous || beyondUtf8mb3) ? withTrueMembers(column, item) : item);
        }
        return printed.withItems(items);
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
                        ", ", TableScan.SELECT, " FROM (SELECT 1) one LEFT JOIN " + SqlText.quote(name) + " t ON FALSE"));
        return ServerError.unless(ServerError.NO_DEFAULT, () -> server.exists(query))
                .isPresent();
    }
}
