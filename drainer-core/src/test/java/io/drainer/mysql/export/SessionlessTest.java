package io.drainer.mysql.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.statement.Note;
import io.drainer.mysql.ddl.Statements;
import java.time.ZoneOffset;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SessionlessTest {
    private static final String SET_DEFAULT = "ALTER TABLE t ALTER c SET DEFAULT '2024-01-01 08:00:00'";

    @Test
    void theDefaultOfAColumnWithoutATypeMovesOnlyIfItMustBeATimestamp() {
        Map<String, String> east = Map.of("time_zone", "'posix/Asia/Shanghai'");

        assertThat(inUtc(SET_DEFAULT, east, true)).endsWith("'2024-01-01 00:00:00'");
        assertThat(inUtc(SET_DEFAULT, Map.of(), false)).isEqualTo(SET_DEFAULT);
        assertThat(inUtc(SET_DEFAULT, Map.of("time_zone", "'+00:00'"), false)).isEqualTo(SET_DEFAULT);
        assertThatThrownBy(() -> inUtc(SET_DEFAULT, east, false)).hasMessageContaining("TIMESTAMP default");
    }

    @Test
    void aDefaultInAZoneThatJavaLacksStops() {
        assertThatThrownBy(() -> inUtc(
                        "CREATE TABLE t (c TIMESTAMP DEFAULT '2024-01-01')", Map.of("time_zone", "'Own/Zone'"), false))
                .hasMessageContaining("Own/Zone");
    }

    @Test
    void aModeOfMariaDbThatChangesTheMeaningStops() {
        String emptyDefault = "CREATE TABLE t (c CHAR DEFAULT '')";

        assertThat(ofMariaDb(SET_DEFAULT, "EMPTY_STRING_IS_NULL")).isEqualTo(SET_DEFAULT);
        assertThatThrownBy(() -> ofMariaDb(emptyDefault, "EMPTY_STRING_IS_NULL"))
                .hasMessageContaining("cannot express");
        assertThatThrownBy(() -> ofMariaDb("CREATE TABLE t (d DATE)", "ORACLE")).hasMessageContaining("cannot express");
    }

    private static String ofMariaDb(String text, String mode) {
        Entry.Sql sql = new Entry.Sql(new Value.Bytes(text.getBytes(UTF_8)), "d", Map.of("sql_mode", "'" + mode + "'"));
        return Statements.text(Sessionless.inDefaultMode(Note.WRITER.on(sql, "10.11.6-MariaDB")));
    }

    private static String inUtc(String text, Map<String, String> session, boolean fromTidb) {
        Entry.Sql sql = new Entry.Sql(new Value.Bytes(text.getBytes(UTF_8)), "d", session);
        return Statements.text(Sessionless.inZone(sql, ZoneOffset.UTC, fromTidb));
    }
}
