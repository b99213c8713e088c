package io.drainer.mysql.cutover;

import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.mysql.ddl.SessionCollations;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.ddl.SqlMode;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.Catalog;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * The settings that the server stores with a trigger or an event, and takes from the session that writes it.
 *
 * @param definer quoted for a statement
 * @param session as a binlog would hold them
 * @param databaseCollation the database's default at that time, which the program's variables take
 * @param presentCollation the database's default now
 */
record CreationContext(
        String definer,
        String characterSet,
        String connectionCollation,
        Map<String, String> session,
        String databaseCollation,
        String presentCollation) {
    private static final String COLLATION = "collation_connection";

    /** What to select from information_schema, given the column that names the database. */
    static String fields(String schemaColumn) {
        // MySQL 5.7 and MariaDB ignore letter case here, although two of their databases may differ only in that.
        return """
                definer, sql_mode, character_set_client, collation_connection, database_collation,
                (SELECT default_collation_name FROM information_schema.schemata
                    WHERE schema_name = %1$s ORDER BY HEX(schema_name) = HEX(%1$s) DESC LIMIT 1) AS present_collation""".formatted(schemaColumn);
    }

    static CreationContext read(ResultSet row, Catalog upstream) throws SQLException {
        String characterSet = row.getString("character_set_client");
        Map<String, String> session = new HashMap<>(upstream.clientSettings(characterSet, row.getString(COLLATION)));
        session.put("sql_mode", "'" + row.getString("sql_mode") + "'");
        return new CreationContext(
                SqlText.quoteAccount(row.getString("definer")),
                characterSet,
                row.getString(COLLATION),
                session,
                row.getString("database_collation"),
                row.getString("present_collation"));
    }

    /** Text in the client's character set, as the binlog would give it to the readers of DDL. */
    Entry.Sql logged(byte[] text, String database) {
        return new Entry.Sql(new Value.Bytes(text), database, session);
    }

    /** In the client's character set. Throws a {@link DrainerException} if that lacks a letter. */
    byte[] encode(String text) {
        return new SqlEditor(logged(new byte[0], ""))
                .replace(0, 0, text)
                .result()
                .text()
                .bytes();
    }

    /** For a statement of this context, which may since have got another server's modes and collation. */
    String settingsSql(Entry.Sql restated) {
        String collation =
                Objects.equals(session.get(COLLATION), restated.session().get(COLLATION))
                        ? connectionCollation
                        : SessionCollations.name(restated, COLLATION).orElse(connectionCollation);
        return "SET character_set_client = %s, collation_connection = %s, sql_mode = %s;"
                .formatted(characterSet, collation, SqlMode.literal(SqlMode.of(restated)));
    }
}
