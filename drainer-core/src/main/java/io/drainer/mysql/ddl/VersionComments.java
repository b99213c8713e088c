package io.drainer.mysql.ddl;

import com.google.common.primitives.Bytes;
import io.drainer.model.Entry;
import io.drainer.model.statement.Token;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;
import java.util.ArrayList;
import java.util.List;

/** Servers differ in which version comments they run, and say nothing of those that they pass over. */
public final class VersionComments {
    /** The server that runs the fewest of MySQL's. */
    private static final Flavour STRICTEST = Flavour.of("10.6.0-MariaDB");
    /** MySQL takes no number of six digits for a version that it has reached. */
    private static final int FIRST_OF_SIX_DIGITS = 10_00_00;

    private VersionComments() {}

    /**
     * The statement as every server reads it alike. What its writer ran and another server would not is plain SQL, and what
     * only MariaDB would run is a plain comment.
     */
    public static Entry.Sql resolved(Entry.Sql sql) {
        if (!Bytes.contains(sql.text().bytes(), (byte) '!')) {
            return sql;
        }
        List<Lexer.CommentMark> markers = new ArrayList<>();
        Lexer lexer = new Lexer(sql, markers::add);
        Token token;
        do {
            token = lexer.next();
        } while (token.type() != Token.Type.END);
        boolean fromMariaDb = Statements.writer(sql).has(Trait.MARIADB_GRAMMAR);
        SqlEditor editor = new SqlEditor(sql);
        boolean opened = false;
        for (Lexer.CommentMark marker : markers) {
            if (marker.sort() == Lexer.CommentMark.Sort.OPENING) {
                opened = fromMariaDb || !runsEverywhere(marker.version());
            }
            if (opened || marker.sort() == Lexer.CommentMark.Sort.DORMANT) {
                editor.replace(marker.start(), marker.end(), " ");
            }
            opened &= marker.sort() != Lexer.CommentMark.Sort.CLOSING;
        }
        return editor.result();
    }

    private static boolean runsEverywhere(int version) {
        return version < FIRST_OF_SIX_DIGITS && STRICTEST.runsComment(false, version);
    }
}
