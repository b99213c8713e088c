package io.drainer.mysql.adapt;

import io.drainer.model.statement.Token;
import io.drainer.mysql.server.Trait;
import java.util.ArrayList;
import java.util.List;

/** Operators that one server spells as a function, in the expressions of tables, views and stored programs. */
final class Operators {
    private Operators() {}

    static void restate(Draft draft) {
        List<Token> tokens = draft.tokens();
        for (int at = 1; at < tokens.size(); at++) {
            if (draft.entersMariaDb()
                    && Words.match(tokens, at, "-", ">")
                    && tokens.get(at - 1).isName()) {
                restateArrow(draft, at);
            } else if (draft.loses(Trait.DATA_DICTIONARY) && Words.match(tokens, at, "REGEXP_LIKE", "(")) {
                restateRegexp(draft, at);
            }
        }
    }

    /** MySQL takes {@code column->'path'} and {@code column->>'path'}, with nothing but a column and a string. */
    private static void restateArrow(Draft draft, int arrow) {
        List<Token> tokens = draft.tokens();
        boolean unquotes = Words.at(tokens, arrow + 2).is(">");
        int path = arrow + (unquotes ? 3 : 2);
        if (Words.at(tokens, path).type() != Token.Type.STRING) {
            return;
        }
        int start = arrow - 1;
        while (Words.at(tokens, start - 1).is(".")) {
            start -= 2;
        }
        Token first = tokens.get(start);
        draft.replace(first, (unquotes ? "json_unquote(" : "") + "json_extract(" + draft.moved(List.of(first)));
        draft.replace(tokens.subList(arrow, path), ",");
        draft.insertAfter(tokens.get(path), unquotes ? "))" : ")");
    }

    /** MySQL 8 prints {@code a REGEXP b} as a call. One with a third argument has no such equal. */
    private static void restateRegexp(Draft draft, int name) {
        List<Token> tokens = draft.tokens();
        int end = Words.endOfTerm(tokens, name + 1);
        List<Token> commas = new ArrayList<>();
        for (int at = name + 2; at < end; at = Words.endOfTerm(tokens, at)) {
            if (tokens.get(at).is(",")) {
                commas.add(tokens.get(at));
            }
        }
        if (commas.size() == 1) {
            draft.replace(tokens.get(name), "(");
            draft.replace(commas.get(0), ") REGEXP (");
            draft.insertAfter(tokens.get(end - 1), ")");
        }
    }
}
