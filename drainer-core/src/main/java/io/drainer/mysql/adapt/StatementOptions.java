package io.drainer.mysql.adapt;

import com.google.common.collect.Iterables;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.Cursor;
import io.drainer.mysql.ddl.TableClause.Kind;
import io.drainer.mysql.server.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** What concerns a statement as a whole: its kind of object, how it is to run, and the options of databases and events. */
final class StatementOptions {
    private static final Set<Ddl.ObjectType> OWN_OBJECTS =
            Set.of(Ddl.ObjectType.SEQUENCE, Ddl.ObjectType.PACKAGE, Ddl.ObjectType.PACKAGE_BODY);

    private StatementOptions() {}

    static void restate(Draft draft) {
        Ddl ddl = draft.ddl();
        if (draft.leavesMariaDb()) {
            refuseOwnObjects(draft);
        }
        if (ddl instanceof Ddl.ChangeTable change) {
            restateMethod(draft, change);
        } else if (ddl instanceof Ddl.Database database && database.verb() != Ddl.Verb.DROP) {
            restateDatabase(draft, database);
        } else if (ddl instanceof Ddl.Define event
                && event.type() == Ddl.ObjectType.EVENT
                && draft.loses(Trait.REPLICA_WORDS)) {
            draft.replace(Words.find(draft.tokens(), "DISABLE", "ON", "REPLICA"), "DISABLE ON SLAVE");
        }
    }

    private static void refuseOwnObjects(Draft draft) {
        Ddl ddl = draft.ddl();
        if (ddl instanceof Ddl.Drop drop && OWN_OBJECTS.contains(drop.type())) {
            draft.cancel();
        } else if ((ddl instanceof Ddl.Define define && define.type() == Ddl.ObjectType.SEQUENCE)
                || draft.clauses(Kind.OPTIONS).stream().anyMatch(options -> options.has("SEQUENCE", "=", "1"))) {
            draft.stop(
                    "is a SEQUENCE of MariaDB's, which %s lacks".formatted(draft.server()),
                    "leave the sequence out with [[syncer.ignore-table]]");
        } else if (ddl instanceof Ddl.Define define && draft.downstream().has(Trait.STORED_PROGRAMS)) {
            boolean aggregate =
                    !Words.find(draft.tokens(), "AGGREGATE", "FUNCTION").isEmpty();
            if (aggregate || OWN_OBJECTS.contains(define.type())) {
                draft.stop(
                        "is %s of MariaDB's, which %s lacks"
                                .formatted(aggregate ? "an AGGREGATE FUNCTION" : "a PACKAGE", draft.server()),
                        "drop it upstream before the copy");
            }
        }
    }

    /** WAIT follows the table's name, or in CREATE INDEX the columns after that. */
    private static void removeWait(Draft draft, Ddl.ChangeTable change) {
        List<Token> tokens = draft.tokens();
        int start = tokens.indexOf(change.table().last()) + 1;
        if (Words.at(tokens, start).is("(")) {
            start = Words.endOfTerm(tokens, start);
        }
        List<Token> rest = tokens.subList(start, tokens.size());
        Cursor in = new Cursor(draft.sql()).over(rest);
        in.skipWait();
        draft.remove(rest.subList(0, rest.indexOf(in.previous()) + 1));
    }

    private static void restateMethod(Draft draft, Ddl.ChangeTable change) {
        List<Token> tokens = draft.tokens();
        if (draft.leavesMariaDb()) {
            removeWait(draft, change);
        }
        if (draft.leavesMariaDb() && tokens.get(0).is("ALTER")) {
            // Where IGNORE deleted or changed a row, the statement fails without it, and so changes nothing.
            draft.remove(tokens.subList(1, Iterables.indexOf(tokens, token -> token.is("TABLE"))));
        }
        List<Token> options = Words.last(draft.clauses()).tokens();
        List<Token> algorithm = Words.option(options, "ALGORITHM");
        if (draft.entersMariaDb()) {
            draft.remove(Words.find(options, "WITH", "VALIDATION"));
            draft.remove(Words.find(options, "WITHOUT", "VALIDATION"));
            if (change.change() == Ddl.Change.DROP_INDEX) {
                draft.remove(options);
            }
        } else if ((draft.leavesMariaDb() || draft.loses(Trait.DATA_DICTIONARY))
                && !algorithm.isEmpty()
                && Words.last(algorithm).isAny("INSTANT", "NOCOPY")) {
            draft.replace(Words.last(algorithm), "DEFAULT");
        }
    }

    private static void restateDatabase(Draft draft, Ddl.Database database) {
        List<Token> tokens = draft.tokens();
        int start = database.spelling().isEmpty() ? 2 : tokens.indexOf(Words.last(database.spelling())) + 1;
        List<Token> options = tokens.subList(start, tokens.size());
        List<Token> lacked = new ArrayList<>();
        if (draft.leavesMariaDb()) {
            lacked.addAll(Words.option(options, "COMMENT"));
        } else if (draft.loses(Trait.DATA_DICTIONARY)) {
            List<Token> encryption = Words.option(options, "ENCRYPTION");
            lacked.addAll(Words.find(options, "DEFAULT", "ENCRYPTION"));
            lacked.addAll(encryption);
            lacked.addAll(Words.find(options, "READ", "ONLY"));
            lacked.addAll(Words.option(options, "ONLY"));
            if (!encryption.isEmpty() && Words.last(encryption).unquoted().equalsIgnoreCase("Y")) {
                draft.warn("loses DEFAULT ENCRYPTION, which %s lacks".formatted(draft.server()));
            }
        }
        draft.remove(lacked);
        if (database.verb() == Ddl.Verb.ALTER && !lacked.isEmpty() && lacked.containsAll(options)) {
            draft.cancel();
        }
    }
}
