package io.drainer.mysql.ddl;

import io.drainer.model.Entry;
import io.drainer.model.statement.Note;
import io.drainer.mysql.server.Flavour;

/**
 * The first of the two steps that DDL takes between servers: it makes a statement say what it meant to the server that
 * logged or printed it. The second restates it for the downstream.
 */
public final class UpstreamMeaning {
    private UpstreamMeaning() {}

    /** The statement with a {@linkplain Statements#writer note of its writer}, and with nothing left to that server's habits. */
    public static Entry.Sql explicit(Entry.Sql sql, Flavour writer) {
        return Note.WRITER.on(sql, writer.version());
    }
}
