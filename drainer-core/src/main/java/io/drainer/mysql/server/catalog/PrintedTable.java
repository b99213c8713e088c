package io.drainer.mysql.server.catalog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.checkpoint.TableName;
import io.drainer.mysql.server.SqlText;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The text of SHOW CREATE TABLE, cut into its items: columns, keys and constraints. Text has one character for each
 * byte, because the server prints a literal in an expression in that literal's own character set.
 */
public final class PrintedTable {
    public static final String NAME = "`(?:[^`]++|``)*+`";
    public static final String STRING = "'(?:[^'\\\\\n]++|''|\\\\.)*+'";

    private static final Pattern QUOTED = Pattern.compile(NAME + "|" + STRING);
    private static final Pattern CHARACTER_SET = Pattern.compile("(?: CHARACTER SET | CHARSET=)(\\w+)");
    private static final Pattern NEXT_NUMBER = Pattern.compile("^(\\) ENGINE=\\w+) AUTO_INCREMENT=\\d+");
    private static final Pattern JSON_COLUMN =
            Pattern.compile("(%s) .* CHECK \\(json_valid\\(\\1\\)(?: and .*)?\\)".formatted(NAME), Pattern.DOTALL);

    private final String head;
    private final List<String> items;
    private final String options;

    public PrintedTable(byte[] printed) {
        String text = new String(printed, ISO_8859_1);
        String masked = masked(text);
        int start = masked.indexOf("(\n") + 2;
        int close = masked.indexOf("\n)");
        head = text.substring(0, start);
        options = text.substring(close + 1);
        items = new ArrayList<>();
        while (start < close) {
            int comma = masked.indexOf(",\n", start);
            int end = comma < 0 || comma > close ? close : comma;
            items.add(text.substring(start, end).stripLeading());
            start = end + 2;
        }
    }

    private PrintedTable(String head, List<String> items, String options) {
        this.head = head;
        this.items = items;
        this.options = options;
    }

    /** The text with the inside of every name and string blanked, so that a search finds keywords only, in their places. */
    public static String masked(String text) {
        return QUOTED.matcher(text).replaceAll(quoted -> {
            char mark = quoted.group().charAt(0);
            return mark + "_".repeat(quoted.group().length() - 2) + mark;
        });
    }

    public static String unquote(String name) {
        return new String(name.substring(1, name.length() - 1).getBytes(ISO_8859_1), UTF_8).replace("``", "`");
    }

    /** The columns come first, in their order. */
    public List<String> items() {
        return Collections.unmodifiableList(items);
    }

    /** All other items begin with a keyword. */
    public long columnCount() {
        return items.stream().filter(item -> item.startsWith("`")).count();
    }

    /** Of the column at this place, if it holds text or members. */
    public String characterSetOf(int place) {
        Matcher named = CHARACTER_SET.matcher(masked(items.get(place) + " " + options));
        return named.find() ? named.group(1) : "binary";
    }

    /** Whether this character set prints two of its codes as one character. */
    public static boolean printsTwoCodesAlike(String characterSet) {
        return Set.of("big5", "cp932", "eucjpms", "sjis", "ujis").contains(characterSet);
    }

    /** The columns whose own check is MariaDB's for JSON. */
    Set<String> jsonColumns() {
        return items.stream()
                .map(JSON_COLUMN::matcher)
                .filter(Matcher::matches)
                .map(column -> unquote(column.group(1)))
                .collect(Collectors.toSet());
    }

    public PrintedTable withItems(List<String> others) {
        return new PrintedTable(head, others, options);
    }

    public PrintedTable named(TableName name) {
        String quoted = new String(SqlText.quote(name).getBytes(UTF_8), ISO_8859_1);
        return new PrintedTable("CREATE TABLE " + quoted + " (\n", items, options);
    }

    public PrintedTable withoutNextNumber() {
        return new PrintedTable(head, items, NEXT_NUMBER.matcher(options).replaceFirst("$1"));
    }

    public boolean hasNextNumber() {
        return NEXT_NUMBER.matcher(options).find();
    }

    public String options() {
        return options;
    }

    public byte[] bytes() {
        return toString().getBytes(ISO_8859_1);
    }

    @Override
    public String toString() {
        return head + "  " + String.join(",\n  ", items) + "\n" + options;
    }
}
