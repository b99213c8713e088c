package io.drainer.mysql.adapt;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.Cursor;
import io.drainer.mysql.ddl.SqlMode;
import io.drainer.mysql.ddl.TableClause;
import io.drainer.mysql.ddl.TableClause.Kind;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Quotes the names that only the downstream reserves, such as {@code rank} from MySQL 5.7 and {@code offset} from MySQL 8.
 *
 * <p>Each of these words was a name to the writer unless it reserves the word too, or the word stands in one of the few
 * phrases where it is a keyword. A name that is taken for a keyword stays bare, and the downstream refuses the statement.
 */
final class ReservedWords {
    /** Reserved by every server that has window functions. */
    private static final Set<String> OF_WINDOWS = words("OVER RECURSIVE ROWS");

    private static final Set<String> OF_MYSQL = words(
            "DATABASE GENERATED GET IO_AFTER_GTIDS IO_BEFORE_GTIDS" + " OPTIMIZER_COSTS OPTION SCHEMA STORED VIRTUAL");
    private static final Set<String> OF_MYSQL_8 =
            words("CUBE EMPTY FUNCTION GROUPING GROUPS LATERAL OF ROW SYSTEM WINDOW");
    private static final Set<String> OF_MARIADB = words("CURRENT_ROLE DELETE_DOMAIN_ID DO_DOMAIN_IDS IGNORE_DOMAIN_IDS"
            + " OFFSET PAGE_CHECKSUM PARSE_VCOL_EXPR PORTION REF_SYSTEM_ID RETURNING STATS_AUTO_RECALC STATS_PERSISTENT"
            + " STATS_SAMPLE_PAGES");
    /** Keywords only when they are called, and only where there are window functions. */
    private static final Set<String> FUNCTIONS = words("CUME_DIST DENSE_RANK FIRST_VALUE JSON_TABLE LAG LAST_VALUE LEAD"
            + " NTH_VALUE NTILE PERCENT_RANK RANK ROW_NUMBER");
    /** Reserved from or until some release within a series. */
    private static final Set<String> OF_SOME_RELEASES = words("EXCEPT EXTERNAL INTERSECT LIBRARY MANUAL MASTER_BIND"
            + " MASTER_DEMOTE_TO_REPLICA MASTER_DEMOTE_TO_SLAVE MASTER_SSL_VERIFY_SERVER_CERT PARALLEL QUALIFY SETS"
            + " SQL_AFTER_GTIDS SQL_BEFORE_GTIDS TABLESAMPLE VECTOR");

    /** The phrases in which a word is a keyword to a server that does not reserve it. It stands as _, and * is any token. */
    private static final Map<String, String> PHRASES = ImmutableMap.<String, String>builder()
            .put("CUBE", "WITH _")
            .put("CURRENT_ROLE", "_ ( )")
            .put("DATABASE", "_ ( ), CREATE _, REPLACE _, ALTER _, DROP _")
            .put("SCHEMA", "_ ( ), CREATE _, REPLACE _, ALTER _, DROP _")
            .put("EMPTY", "NULL ON _, ERROR ON _, DEFAULT * ON _")
            .put("EXCEPT", "_ SELECT, _ (, _ ALL, _ DISTINCT, _ TABLE, _ VALUES")
            .put("INTERSECT", "_ SELECT, _ (, _ ALL, _ DISTINCT, _ TABLE, _ VALUES")
            .put("EXTERNAL", "_ TABLE")
            .put("FUNCTION", "CREATE _, DROP _, ALTER _, SHOW _, ON _ * TO, ON _ * . * TO")
            .put("GENERATED", "_ ALWAYS")
            .put("GET", "_ DIAGNOSTICS, _ CURRENT, _ STACKED")
            .put("LIBRARY", "CREATE _, ALTER _, DROP _")
            .put("MANUAL", "_ UPDATE")
            .put("OF", "TYPE _, PORTION _, SYSTEM_TIME AS _")
            .put("OFFSET", "LIMIT * _")
            .put("OPTION", "CHECK _, GRANT _")
            .put("ROW", "EACH _, CURRENT _, AS _ START, AS _ END, _ (, _ ONLY, _ WITH TIES, _ TYPE OF, OFFSET * _")
            .put("SETS", "GROUPING _")
            .put("STATS_AUTO_RECALC", "_ =, _ 0, _ 1, _ DEFAULT")
            .put("STATS_PERSISTENT", "_ =, _ 0, _ 1, _ DEFAULT")
            .put("STATS_SAMPLE_PAGES", "_ *")
            .put("STORED", ") _")
            .put("VIRTUAL", ") _")
            .put("SYSTEM", "_ VERSIONING")
            .put("VECTOR", "_ (, _ INDEX, _ KEY")
            .put("WINDOW", "_ * AS (")
            .buildOrThrow();

    private final Session downstream;
    private final Map<String, Boolean> reserved = new HashMap<>();

    ReservedWords(Session downstream) {
        this.downstream = downstream;
    }

    private static Set<String> words(String text) {
        return ImmutableSet.copyOf(Splitter.on(' ').split(text));
    }

    void quote(Draft draft) {
        List<Token> tokens = draft.tokens();
        if (SqlMode.isOracle(draft.sql())
                || tokens.stream().noneMatch(word -> mayBeName(word.keyword(), draft.writer()))) {
            return;
        }
        Set<Token> names = certainNames(draft);
        int start = startOfNames(draft);
        // Between like servers a word in any other place is a keyword, maybe in a phrase that is not listed here.
        Flavour flavour = downstream.flavour();
        boolean guesses = !draft.writer().series().equals(flavour.series())
                || !draft.writer().traits().equals(flavour.traits());
        for (int at = start; at < tokens.size(); at++) {
            Token word = tokens.get(at);
            if (word.type() == Token.Type.WORD
                    && mayBeName(word.keyword(), draft.writer())
                    && (names.contains(word) || (guesses && isName(tokens, at, draft.writer())))
                    && (isCalledAsBuiltIn(draft, at) || reserved.computeIfAbsent(word.keyword(), this::isReserved))) {
                draft.replace(word, SqlText.quote(word.text()));
            }
        }
    }

    /** MariaDB reserves few of its functions, but takes each before a stored one of that name. */
    private static boolean isCalledAsBuiltIn(Draft draft, int at) {
        return draft.gains(Trait.WITH_CLAUSES)
                && FUNCTIONS.contains(draft.tokens().get(at).keyword())
                && Words.match(draft.tokens(), at + 1, "(");
    }

    /** The words that say what kind of statement it is come before its first name. */
    private static int startOfNames(Draft draft) {
        Ddl ddl = draft.ddl();
        if (ddl instanceof Ddl.Database database) {
            return database.spelling().isEmpty()
                    ? Integer.MAX_VALUE
                    : draft.tokens().indexOf(database.spelling().get(0));
        }
        List<Name> names = ddl instanceof Ddl.CreateTrigger trigger ? List.of(trigger.name()) : ddl.changed();
        if (names.isEmpty()) {
            return Integer.MAX_VALUE;
        }
        return ddl instanceof Ddl.ChangeTable
                ? 0
                : draft.tokens().indexOf(names.get(0).tokens().get(0));
    }

    /** What the readers of statements know to be names: those of the object, of its columns and of the parts of its keys. */
    private static Set<Token> certainNames(Draft draft) {
        Set<Token> names = new HashSet<>();
        draft.ddl().changed().forEach(name -> names.addAll(name.tokens()));
        if (draft.ddl() instanceof Ddl.Database database) {
            names.addAll(database.spelling());
        }
        for (TableClause clause : draft.clauses()) {
            names.addAll(clause.head());
            if (clause.kind() == Kind.ADD_KEY) {
                Cursor in = clause.words();
                if (in.seek("(") && !in.previous().is("CHECK")) {
                    in.list().forEach(part -> names.add(part.peek(0)));
                }
            }
        }
        return names;
    }

    private static boolean mayBeName(String word, Flavour writer) {
        boolean mariaDb = writer.has(Trait.MARIADB_GRAMMAR);
        return OF_SOME_RELEASES.contains(word)
                || FUNCTIONS.contains(word)
                || (OF_WINDOWS.contains(word) && !writer.has(Trait.WITH_CLAUSES))
                || (OF_MYSQL_8.contains(word) && (mariaDb || !writer.has(Trait.WITH_CLAUSES)))
                || (mariaDb ? OF_MYSQL : OF_MARIADB).contains(word);
    }

    private static boolean isName(List<Token> tokens, int at, Flavour writer) {
        Token before = Words.at(tokens, at - 1);
        String word = tokens.get(at).keyword();
        if (before.is("@")) {
            return false;
        }
        if (before.isAny("TABLE", "INTO", "INDEX", "KEY", "UNIQUE", "REFERENCES", "CALL", "AFTER")
                || Words.match(tokens, at - 3, "IF", "NOT", "EXISTS")) {
            return true;
        }
        if (FUNCTIONS.contains(word)) {
            return !(writer.has(Trait.WITH_CLAUSES) && Words.at(tokens, at + 1).is("("));
        }
        if (word.equals("RETURNING")) {
            return before.type() != Token.Type.STRING;
        }
        return Splitter.on(", ")
                .omitEmptyStrings()
                .splitToStream(PHRASES.getOrDefault(word, ""))
                .map(phrase -> Splitter.on(' ').splitToList(phrase))
                .noneMatch(phrase -> Words.match(
                        tokens,
                        at - phrase.indexOf("_"),
                        phrase.stream()
                                .map(each -> each.equals("_") ? word : each)
                                .toArray(String[]::new)));
    }

    /** The downstream knows best, whatever its release. */
    private boolean isReserved(String word) {
        return ServerError.unless(ServerError.SYNTAX_ERROR, () -> downstream.text("SELECT 1 AS " + word))
                .isEmpty();
    }
}
