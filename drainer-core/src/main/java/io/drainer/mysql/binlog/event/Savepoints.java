package io.drainer.mysql.binlog.event;

import com.google.common.base.Ascii;
import io.drainer.model.EntryOutput;
import io.drainer.mysql.codec.MalformedBytesException;
import java.text.Normalizer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The savepoints of one transaction. The server normally cuts what was rolled back out of the binlog. It logs the rows
 * and a ROLLBACK TO behind them if the transaction also did something that cannot be rolled back.
 */
final class Savepoints {
    /** Releases are not logged, and some frameworks use a new name for every row. Only the newest are kept. */
    private static final int MAX_KEPT = 100_000;

    private final Map<String, Long> marks = new LinkedHashMap<>();

    void set(String identifier, EntryOutput output) {
        String name = fold(identifier);
        marks.remove(name);
        marks.put(name, output.mark());
        if (marks.size() > MAX_KEPT) {
            marks.remove(marks.keySet().iterator().next());
        }
    }

    void rollBackTo(String identifier, EntryOutput output) {
        Long mark = marks.get(fold(identifier));
        if (mark == null) {
            throw new MalformedBytesException("savepoint %s is not among the last %d that its transaction set"
                    .formatted(Ascii.truncate(identifier, 100, "..."), MAX_KEPT));
        }
        output.rewind(mark);
    }

    void clear() {
        marks.clear();
    }

    /** The server compares names as utf8mb3_general_ci does: one character at a time, without case or accents. */
    private static String fold(String identifier) {
        StringBuilder folded = new StringBuilder();
        String name = unquote(identifier);
        for (int index = 0; index < name.length(); index++) {
            folded.append(Character.toUpperCase(withoutAccent(name.charAt(index))));
        }
        return folded.toString();
    }

    private static char withoutAccent(char letter) {
        if (letter == 'ß') {
            return 's';
        }
        Character.UnicodeScript script = Character.UnicodeScript.of(letter);
        boolean accented = letter > Ascii.MAX
                && (script == Character.UnicodeScript.LATIN || script == Character.UnicodeScript.GREEK);
        return accented
                ? Normalizer.normalize(String.valueOf(letter), Normalizer.Form.NFD)
                        .charAt(0)
                : letter;
    }

    /** The quotes depend on sql_mode and sql_quote_show_create, which may change within a transaction. */
    private static String unquote(String identifier) {
        for (String quote : List.of("`", "\"")) {
            if (identifier.length() >= 2 && identifier.startsWith(quote)) {
                return identifier.substring(1, identifier.length() - 1).replace(quote + quote, quote);
            }
        }
        return identifier;
    }
}
