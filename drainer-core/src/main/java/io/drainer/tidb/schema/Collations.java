package io.drainer.tidb.schema;

import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.ddl.TableClause;
import java.util.List;
import java.util.Map;

/**
 * Names the collation that TiDB chose where a statement names none. TiDB's defaults are binary and MySQL's are not, so
 * keys that differ in letter case alone would collide there.
 */
final class Collations {
    /** The collations that TiDB implements, by the numbers that MySQL would log. */
    private static final Map<String, Integer> IDS = Map.ofEntries(
            Map.entry("utf8mb4_bin", 46),
            Map.entry("utf8mb4_general_ci", 45),
            Map.entry("utf8mb4_unicode_ci", 224),
            Map.entry("utf8mb4_0900_ai_ci", 255),
            Map.entry("utf8mb4_0900_bin", 309),
            Map.entry("utf8_bin", 83),
            Map.entry("utf8_general_ci", 33),
            Map.entry("utf8_unicode_ci", 192),
            Map.entry("latin1_bin", 47),
            Map.entry("ascii_bin", 65),
            Map.entry("binary", 63),
            Map.entry("gbk_bin", 87),
            Map.entry("gbk_chinese_ci", 28));

    private Collations() {}

    /** Returns the session variables that a statement without a character set needs. */
    static Map<String, String> ofDatabase(Entry.Sql sql, DatabaseInfo database, SqlEditor editor) {
        Integer id = IDS.get(database.collation());
        if (id == null || !(DdlReader.read(sql) instanceof Ddl.Database statement)) {
            return Map.of();
        }
        if (statement.characterSet() != null && statement.collation() == null) {
            List<Token> words = Statements.tokens(sql).stream()
                    .filter(token -> !token.is(";"))
                    .toList();
            add(database.collation(), statement.characterSet(), words.get(words.size() - 1), editor);
        }
        return statement.verb() == Ddl.Verb.CREATE ? Map.of("collation_server", id.toString()) : Map.of();
    }

    static void ofTable(List<TableClause> clauses, TableInfo table, SqlEditor editor) {
        for (TableClause clause : clauses) {
            String collation = clause.column() == null
                    ? table.collation()
                    : table.column(clause.column()).map(ColumnInfo::collation).orElse("");
            clause.bareCharacterSet().ifPresent(name -> add(collation, name.unquoted(), name, editor));
        }
    }

    private static void add(String collation, String characterSet, Token after, SqlEditor editor) {
        String prefix = (characterSet.equalsIgnoreCase("utf8mb3") ? "utf8" : characterSet) + "_";
        if (IDS.containsKey(collation) && collation.regionMatches(true, 0, prefix, 0, prefix.length())) {
            editor.insertAfter(after, "COLLATE " + collation);
        }
    }
}
