package io.drainer.sink.binlog;

import com.google.common.collect.Maps;
import io.drainer.catalog.SessionZone;
import io.drainer.change.Entry;
import io.drainer.ddl.Lexeme;
import io.drainer.ddl.SqlEditor;
import io.drainer.ddl.SqlMode;
import io.drainer.ddl.Statements;
import io.drainer.ddl.TableClause;
import io.drainer.ddl.Token;
import io.drainer.sql.SqlText;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The formats have no place for a statement's session, so it is reworded for one with the default mode and the output's zone. */
final class Sessionless {
    private Sessionless() {}

    /** Gives TIMESTAMP defaults the zone that the values of rows have. */
    static Entry.Sql inZone(Entry.Sql sql, ZoneId zone) {
        SqlEditor editor = new SqlEditor(sql);
        Optional<ZoneId> own = zoneOf(sql).filter(found -> !found.getRules().equals(zone.getRules()));
        for (TableClause clause : own.isPresent() ? TableClause.of(sql) : List.<TableClause>of()) {
            TableClause.Default value = clause.defaultValue().orElse(null);
            LocalDateTime written =
                    value == null ? null : TableClause.time(value.text()).orElse(null);
            if (value != null && written != null && clause.declaresTimestamp()) {
                ZonedDateTime time = written.atZone(own.orElseThrow()).withZoneSameInstant(zone);
                String fraction = value.text().replaceFirst("^.*:\\d+(\\.\\d+)$|^.*$", "$1");
                if (!time.toLocalDateTime().equals(written)) {
                    editor.replace(value.tokens(), "'" + OutputColumn.print(time, fraction) + "'");
                }
            }
        }
        return editor.result();
    }

    /** MySQL logs a zone if the statement used one, and TiDB's source gives one unless it is UTC. */
    private static Optional<ZoneId> zoneOf(Entry.Sql sql) {
        return zoneNamed(sql.session().getOrDefault(SessionZone.VARIABLE, ""))
                .or(() -> zoneNamed(sql.session().getOrDefault("time_zone", "UTC")));
    }

    private static Optional<ZoneId> zoneNamed(String literal) {
        try {
            return Optional.of(ZoneId.of(literal.replace("'", "")));
        } catch (DateTimeException unknown) {
            return Optional.empty();
        }
    }

    /** Rewrites what the default {@code sql_mode} would read otherwise. */
    static Entry.Sql inDefaultMode(Entry.Sql sql) {
        List<String> modes = SqlMode.names(sql.session().getOrDefault("sql_mode", "0"));
        boolean plainBackslashes = modes.contains("NO_BACKSLASH_ESCAPES");
        if (!plainBackslashes
                && modes.stream().noneMatch(List.of("ANSI_QUOTES", "REAL_AS_FLOAT", "PIPES_AS_CONCAT")::contains)) {
            return sql;
        }
        SqlEditor editor = new SqlEditor(sql);
        byte[] text = sql.text().bytes();
        for (Lexeme lexeme : Lexeme.of(sql)) {
            Token token = lexeme.token();
            if (token.type() == Token.Type.QUOTED_NAME && text[token.start()] == '"') {
                editor.replace(List.of(token), SqlText.quote(lexeme.unquoted()));
            } else if (token.type() == Token.Type.STRING
                    && plainBackslashes
                    && lexeme.text().contains("\\")) {
                editor.replace(List.of(token), lexeme.text().replace("\\", "\\\\"));
            } else if (lexeme.is("REAL") && modes.contains("REAL_AS_FLOAT")) {
                editor.replace(List.of(token), "FLOAT");
            } else if (lexeme.is("|")
                    && token.end() < text.length
                    && text[token.end()] == '|'
                    && modes.contains("PIPES_AS_CONCAT")) {
                throw Inexpressible.because(
                        "the statement %s joins strings with || under PIPES_AS_CONCAT"
                                .formatted(Statements.excerpt(sql)),
                        "write CONCAT() instead");
            }
        }
        Map<String, String> session = Maps.filterKeys(sql.session(), name -> !name.equals("sql_mode"));
        return new Entry.Sql(editor.result().text(), sql.database(), session);
    }
}
