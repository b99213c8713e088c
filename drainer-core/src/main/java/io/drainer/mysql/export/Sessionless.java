package io.drainer.mysql.export;

import com.google.common.collect.Maps;
import io.drainer.model.Entry;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.ddl.SqlMode;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.ddl.TableClause;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.SessionZone;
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

    /**
     * Gives TIMESTAMP defaults the zone that the values of rows have. A statement comes with a zone only if it used one.
     *
     * <p>SET DEFAULT does not name its column's type. TiDB's source gives a zone only for a TIMESTAMP in the statement, so
     * a lone column is one. MySQL may log it for any other column of the table.
     */
    static Entry.Sql inZone(Entry.Sql sql, ZoneId zone, boolean fromTidb) {
        String logged = sql.session().get("time_zone");
        if (logged == null) {
            return sql;
        }
        ZoneId own = zoneNamed(sql.session().getOrDefault(SessionZone.VARIABLE, ""))
                .or(() -> zoneNamed(logged))
                .orElse(null);
        SqlEditor editor = new SqlEditor(sql);
        List<TableClause> columns = TableClause.of(sql).stream()
                .filter(clause -> clause.column() != null)
                .toList();
        for (TableClause clause : columns) {
            TableClause.Default value = clause.defaultValue().orElse(null);
            LocalDateTime written =
                    value == null ? null : TableClause.time(value.text()).orElse(null);
            if (value == null || written == null || !(clause.declaresTimestamp() || clause.setsDefault())) {
                continue;
            }
            ZonedDateTime time = own == null ? null : written.atZone(own).withZoneSameInstant(zone);
            if (time != null && time.toLocalDateTime().equals(written)) {
                continue;
            }
            if (time == null || (clause.setsDefault() && !(fromTidb && columns.size() == 1))) {
                throw Inexpressible.because(
                        "the statement %s may give a TIMESTAMP default in the time zone %s"
                                .formatted(Statements.excerpt(sql), logged),
                        "set that default in the readers' tables by hand");
            }
            String fraction = value.text().replaceFirst("^.*:\\d+(\\.\\d+)$|^.*$", "$1");
            editor.replace(value.tokens(), "'" + OutputColumn.print(time, fraction) + "'");
        }
        return editor.result();
    }

    private static Optional<ZoneId> zoneNamed(String literal) {
        try {
            return Optional.of(ZoneId.of(literal.replace("'", "").replaceFirst("^posix/", "")));
        } catch (DateTimeException unknown) {
            return Optional.empty();
        }
    }

    /** Rewrites what the default {@code sql_mode} would read otherwise. */
    static Entry.Sql inDefaultMode(Entry.Sql sql) {
        List<String> modes = SqlMode.names(sql.session().getOrDefault("sql_mode", "0"));
        if (SqlMode.isOracle(sql) || (modes.contains("EMPTY_STRING_IS_NULL") && hasEmptyString(sql))) {
            throw Inexpressible.because(
                    "the statement %s may mean something else outside its sql_mode of ORACLE or EMPTY_STRING_IS_NULL"
                            .formatted(Statements.excerpt(sql)),
                    "run DDL without those modes");
        }
        boolean plainBackslashes = modes.contains("NO_BACKSLASH_ESCAPES");
        if (!plainBackslashes
                && modes.stream().noneMatch(List.of("ANSI_QUOTES", "REAL_AS_FLOAT", "PIPES_AS_CONCAT")::contains)) {
            return sql;
        }
        SqlEditor editor = new SqlEditor(sql);
        byte[] text = sql.text().bytes();
        for (Token token : Statements.tokens(sql)) {
            if (token.type() == Token.Type.QUOTED_NAME && text[token.start()] == '"') {
                editor.replace(List.of(token), SqlText.quote(token.unquoted()));
            } else if (token.type() == Token.Type.STRING
                    && plainBackslashes
                    && token.text().contains("\\")) {
                editor.replace(List.of(token), token.text().replace("\\", "\\\\"));
            } else if (token.is("REAL") && modes.contains("REAL_AS_FLOAT")) {
                editor.replace(List.of(token), "FLOAT");
            } else if (token.is("|")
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

    private static boolean hasEmptyString(Entry.Sql sql) {
        return Statements.tokens(sql).stream()
                .anyMatch(token ->
                        token.type() == Token.Type.STRING && token.unquoted().isEmpty());
    }
}
