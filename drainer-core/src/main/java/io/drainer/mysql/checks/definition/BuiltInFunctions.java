package io.drainer.mysql.checks.definition;

import com.google.common.base.Ascii;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.mysql.ddl.Cursor;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlFailure;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Finds the functions that only one of the two servers has built in, by asking each to prepare a call. */
final class BuiltInFunctions {
    private static final int MOST_ARGUMENTS_TRIED = 3;

    private final Session upstream;
    private final Session downstream;
    private final Map<Map.Entry<Session, String>, Boolean> known = new HashMap<>();

    BuiltInFunctions(Session upstream, Session downstream) {
        this.upstream = upstream;
        this.downstream = downstream;
    }

    /** A server takes a routine that calls an unknown function, and fails only when that is run. */
    List<Obstacle> against(Entry.Sql sql) {
        Ddl ddl = DdlReader.read(sql);
        boolean refused = !(ddl instanceof Ddl.Define define) || define.type().isTableLike();
        List<Obstacle> obstacles = new ArrayList<>();
        for (String function : calledIn(sql)) {
            if (!has(downstream, function) && isCallableUpstream(function)) {
                obstacles.add(new Obstacle(
                        "calls %s(), which the downstream lacks".formatted(function),
                        "rewrite such an object upstream with functions that both servers have",
                        false,
                        refused));
            }
        }
        if (ddl instanceof Ddl.Define define && define.type() == Ddl.ObjectType.FUNCTION) {
            String name = Ascii.toUpperCase(define.name().value().table());
            if (name.matches("\\w+") && has(downstream, name) && !has(upstream, name)) {
                obstacles.add(new Obstacle(
                        "has a name that is a word or a function of the downstream's own",
                        "call such a function with its database in front of its name",
                        false,
                        false));
            }
        }
        return obstacles;
    }

    private static Set<String> calledIn(Entry.Sql sql) {
        Set<String> names = new LinkedHashSet<>();
        // The rest of a routine in another language cannot be read.
        for (Cursor in = new Cursor(sql); !in.atEnd() && !in.sees("LANGUAGE", "JAVASCRIPT"); in.next()) {
            if (in.keyword().matches("[A-Z]\\w+")
                    && in.peek(1).is("(")
                    && !in.previous().isAny("INTO", "INSERT", "TABLE", "EXISTS", "KEY", "INDEX", "CALL")) {
                names.add(in.keyword());
            }
        }
        return names;
    }

    /** A keyword such as THAN also stands before a parenthesis, but a call of it is a syntax error with any arguments. */
    private boolean isCallableUpstream(String word) {
        return has(upstream, word)
                && IntStream.rangeClosed(0, MOST_ARGUMENTS_TRIED)
                        .mapToObj(count -> String.join(",", Collections.nCopies(count, "''$''")))
                        .anyMatch(arguments -> upstream.attempt(
                                        "PREPARE parsed FROM 'SELECT %s(%s)'".formatted(word, arguments))
                                .filter(failure -> failure.error() == ServerError.SYNTAX_ERROR)
                                .isEmpty());
    }

    /** A function of the server's own may want arguments, by its grammar or by their count. Any other is not found. */
    private boolean has(Session server, String function) {
        return known.computeIfAbsent(
                Map.entry(server, function),
                unused -> server.attempt("PREPARE parsed FROM 'SELECT " + function + "()'")
                        .map(SqlFailure::error)
                        .map(error -> error == ServerError.SYNTAX_ERROR || error == ServerError.BAD_VALUE)
                        .orElse(true));
    }
}
