package io.drainer.mysql.json;

import io.drainer.mysql.server.SqlText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Gives values the types that no literal or cast has, such as TIMESTAMP and BIT. Only a column has them, and JSON_TABLE
 * can declare one inside an expression. Each JSON_TABLE costs the server a temporary table, so in a document with many
 * such values, those of one type share a table and are looked up from there.
 */
final class TypedColumns {
    private static final int MOST_UNSHARED_VALUES = 8;
    /** The shared tables are joined, and a join takes 61. */
    private static final int MOST_SHARED_TABLES = 60;

    private final SqlText sql;
    private final boolean shares;
    private final Map<String, SharedTable> sharedByType = new LinkedHashMap<>();
    private int unsharedTables;

    private record SharedTable(String alias, List<Runnable> values) {}

    TypedColumns(SqlText sql, int expectedValues) {
        this.sql = sql;
        this.shares = expectedValues > MOST_UNSHARED_VALUES;
    }

    /** Appends an expression that calls {@link #append}, and returns how many temporary tables it needs. */
    int enclose(Runnable expression) {
        if (!shares) {
            expression.run();
            return unsharedTables;
        }
        sql.append("(SELECT ");
        expression.run();
        String separator = " FROM ";
        for (Map.Entry<String, SharedTable> shared : sharedByType.entrySet()) {
            sql.append(separator).append("(SELECT JSON_OBJECTAGG(n,v) AS numbered FROM ");
            appendTable(shared.getKey(), shared.getValue().values());
            sql.append(") AS ").append(shared.getValue().alias());
            separator = ",";
        }
        sql.append(')');
        return unsharedTables + 2 * sharedByType.size();
    }

    /** Appends an expression of type JSON for a value in a column of the type. The value appends its own literal. */
    void append(String type, Runnable value) {
        if (shares && (sharedByType.containsKey(type) || sharedByType.size() < MOST_SHARED_TABLES)) {
            String nextAlias = "shared" + sharedByType.size();
            SharedTable table =
                    sharedByType.computeIfAbsent(type, unused -> new SharedTable(nextAlias, new ArrayList<>()));
            table.values().add(value);
            sql.append(table.alias() + ".numbered->'$.\"" + table.values().size() + "\"'");
        } else {
            unsharedTables++;
            sql.append("(SELECT CAST(v AS JSON) FROM ");
            appendTable(type, List.of(value));
            sql.append(')');
        }
    }

    private void appendTable(String type, List<Runnable> values) {
        String lead = "JSON_TABLE(JSON_ARRAY(";
        for (Runnable value : values) {
            sql.append(lead);
            value.run();
            lead = ",";
        }
        sql.append("),'$[*]' COLUMNS(n FOR ORDINALITY,v " + type + " PATH '$' ERROR ON ERROR)) AS typed");
    }
}
