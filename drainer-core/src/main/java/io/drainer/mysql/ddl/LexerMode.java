package io.drainer.mysql.ddl;

import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Ints;
import io.drainer.model.Entry;
import java.util.List;

/**
 * The session settings that decide where a token ends.
 *
 * @param tidb whether TiDB's own executable comments count; MySQL always logs a character set, and TiDB never does
 */
record LexerMode(CharacterSet charset, boolean ansiQuotes, boolean backslashEscapes, boolean tidb) {
    static final String CHARACTER_SET = "character_set_client";
    static final String SQL_MODE = "sql_mode";

    static LexerMode of(Entry.Sql sql) {
        List<String> modes = SqlMode.of(sql);
        String characterSet = sql.session().get(CHARACTER_SET);
        Integer collation = characterSet == null ? null : Ints.tryParse(characterSet);
        return new LexerMode(
                new CharacterSet(requireNonNullElse(collation, CharacterSet.UTF8MB4)),
                modes.contains("ANSI_QUOTES") || modes.contains("ANSI"),
                !modes.contains("NO_BACKSLASH_ESCAPES"),
                characterSet == null);
    }
}
