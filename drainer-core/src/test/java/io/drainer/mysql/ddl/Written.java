package io.drainer.mysql.ddl;

import io.drainer.model.Entry;
import io.drainer.model.statement.Note;
import io.drainer.mysql.server.Flavour;

/** Statements as the servers log them. */
final class Written {
    static final Flavour MYSQL_5_7 = Flavour.of("5.7.20-log");
    static final Flavour MYSQL_8 = Flavour.of("8.4.2");
    static final Flavour MARIADB = Flavour.of("10.11.6-MariaDB-log");

    private Written() {}

    static Entry.Sql by(Flavour writer, String text) {
        return by(writer, text, "");
    }

    static Entry.Sql by(Flavour writer, String text, String modes) {
        return Note.WRITER.on(Statements.printed(text, "d", modes), writer.version());
    }

    /** The text without the blanks that edits leave. */
    static String tidy(Entry.Sql sql) {
        return Statements.text(sql)
                .replaceAll("\\s+", " ")
                .replaceAll("(?<=\\() | (?=[,)])", "")
                .strip();
    }
}
