package io.drainer.mysql.cutover;

import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.server.SqlText;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;

/**
 * The settings that the server stores with a trigger or an event, and takes from the session that writes it.
 *
 * @param definer quoted for a statement
 * @param databaseCollation the database's default at that time, which the program's variables take
 * @param presentCollation the database's default now
 */
record CreationContext(
        String definer,
        String sqlMode,
        String characterSet,
        String connectionCollation,
        int characterSetId,
        String databaseCollation,
        String presentCollation) {
    /** What to select from information_schema, given the column that names the database. */
    static String fields(String schemaColumn) {
        return """
                definer, sql_mode, character_set_client, collation_connection, database_collation,
                (SELECT id FROM information_schema.collations
                    WHERE character_set_name = character_set_client AND is_default = 'Yes') AS character_set_id,
                (SELECT default_collation_name FROM information_schema.schemata
                    WHERE schema_name = %s) AS present_collation""".formatted(schemaColumn);
    }

    static CreationContext read(ResultSet row) throws SQLException {
        return new CreationContext(
                SqlText.quoteAccount(row.getString("definer")),
                row.getString("sql_mode"),
                row.getString("character_set_client"),
                row.getString("collation_connection"),
                row.getInt("character_set_id"),
                row.getString("database_collation"),
                row.getString("present_collation"));
    }

    /** Text in the client's character set, as the binlog would give it to the readers of DDL. */
    Entry.Sql logged(byte[] text, String database) {
        return new Entry.Sql(
                new Value.Bytes(text),
                database,
                Map.of("character_set_client", Integer.toString(characterSetId), "sql_mode", "'" + sqlMode + "'"));
    }

    /** In the client's character set. Throws a {@link DrainerException} if that lacks a letter. */
    byte[] encode(String text) {
        return new SqlEditor(logged(new byte[0], ""))
                .replace(0, 0, text)
                .result()
                .text()
                .bytes();
    }

    String settingsSql() {
        return "SET character_set_client = %s, collation_connection = %s, sql_mode = '%s';"
                .formatted(characterSet, connectionCollation, sqlMode);
    }
}
