package io.drainer.mysql.ddl;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Mention;
import io.drainer.model.statement.Mention.Role;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.Token;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Changes the letter case of the names in a statement from a server that ignores it, for a server that does not. That
 * concerns databases, tables, views and aliases. The names of columns, routines and events mean the same in any case.
 */
public final class Spelling {
    /** How names are to be spelt. */
    public interface Rule {
        String database(String written);

        /** The database is spelt rightly already. */
        String table(TableName written);

        /** For a name that the statement brings into being. */
        default String newTable(String written) {
            return written;
        }
    }

    private static final Rule LOWER_CASE = new Rule() {
        @Override
        public String database(String written) {
            return lower(written);
        }

        @Override
        public String table(TableName written) {
            return lower(written.table());
        }

        @Override
        public String newTable(String written) {
            return lower(written);
        }
    };

    private final Entry.Sql sql;
    private final Rule rule;
    private final List<Token> words;
    private final Map<Token, String> spellings = new HashMap<>();
    /** The spelling of each table that may qualify a column, by its name in lower case. */
    private final Map<String, String> qualifiers = new HashMap<>();

    private Spelling(Entry.Sql sql, Rule rule) {
        this.sql = sql;
        this.rule = rule;
        this.words = Statements.tokens(sql);
    }

    /** With its names as a server with {@code lower_case_table_names=1} stores them, but for those in a body. */
    public static Entry.Sql inLowerCase(Entry.Sql sql, Ddl ddl) {
        return ofHead(sql, ddl, LOWER_CASE);
    }

    /** Respells all names but those in the body of a view, routine or event. */
    public static Entry.Sql ofHead(Entry.Sql sql, Ddl ddl, Rule rule) {
        Spelling spelling = new Spelling(sql, rule);
        spelling.head(ddl);
        return spelling.result(sql.database().isEmpty() ? "" : rule.database(sql.database()));
    }

    public static Entry.Sql ofBody(Entry.Sql sql, Ddl.Define define, Rule rule) {
        Spelling spelling = new Spelling(sql, rule);
        spelling.body(define);
        return spelling.result(sql.database());
    }

    /** Letter by letter, as the server does it. */
    public static String lower(String name) {
        StringBuilder lower = new StringBuilder();
        name.codePoints().map(Character::toLowerCase).forEach(lower::appendCodePoint);
        return lower.toString();
    }

    private void head(Ddl ddl) {
        if (ddl instanceof Ddl.Database database && !database.spelling().isEmpty()) {
            spellings.put(database.spelling().get(0), rule.database(database.name()));
        } else if (ddl instanceof Ddl.CreateTable create) {
            table(create.like(), false);
            aboutTable(create, !create.conditional());
        } else if (ddl instanceof Ddl.ChangeTable change) {
            table(change.newName(), true);
            table(change.partner(), false);
            aboutTable(change, false);
        } else if (ddl instanceof Ddl.Rename rename) {
            for (Ddl.Move move : rename.moves()) {
                table(move.from(), false);
                table(move.to(), true);
            }
        } else if (ddl instanceof Ddl.Drop drop) {
            drop.names().forEach(name -> object(drop.type(), name));
        } else if (ddl instanceof Ddl.Define define) {
            object(define.type(), define.name());
            object(define.type(), define.newName());
        }
    }

    private void aboutTable(Ddl.OfTable ddl, boolean isNew) {
        for (Name other : Iterables.concat(ddl.parents(), ddl.clauses().mergeMembers())) {
            table(other, false);
        }
        Name table = ddl.table();
        table(table, isNew);
        qualifiers.put(lower(table.value().table()), spellings.get(table.last()));
        qualifiedColumns(0, Set.of());
    }

    private void body(Ddl.Define define) {
        String home = define.type().isTableLike()
                ? sql.database()
                : define.name().value().schema();
        List<Mention> mentions = BodyReader.mentions(sql, define);
        Set<Token> tableEnds = new HashSet<>(
                Lists.transform(mentions, mention -> mention.name().last()));
        Set<String> aliases = new HashSet<>();
        Map<String, String> commonTables = new HashMap<>();
        for (int at = 1; at < words.size(); at++) {
            Token word = words.get(at);
            if (word.start() < define.bodyStart() || !word.isName() || is(at + 1, ".")) {
                continue;
            }
            if (is(at - 1, "WITH") || is(at - 1, "RECURSIVE") || (is(at + 1, "AS") && is(at + 2, "("))) {
                commonTables.put(lower(word.unquoted()), word.unquoted());
            } else if (is(at - 1, "AS") || is(at - 1, ")") || tableEnds.contains(words.get(at - 1))) {
                aliases.add(word.unquoted());
            }
        }
        for (Mention mention : mentions) {
            Name name = mention.name();
            String written = name.value().table();
            if (mention.role() == Role.ROUTINE) {
                database(name);
            } else if (!name.isQualified() && commonTables.containsKey(lower(written))) {
                spellings.put(name.last(), commonTables.get(lower(written)));
            } else if (mention.role() != Role.COLUMN_OWNER) {
                table(new Name(name.in(home), name.tokens()), false);
                if (mention.role() == Role.TABLE) {
                    qualifiers.put(lower(written), spellings.get(name.last()));
                }
            }
        }
        aliases.removeIf(alias -> qualifiers.containsKey(lower(alias)));
        commonTables.forEach(qualifiers::putIfAbsent);
        aliases.forEach(alias -> qualifiers.putIfAbsent(lower(alias), alias));
        qualifiedColumns(define.bodyStart(), aliases);
    }

    /** Spells the first parts of {@code table.column} and {@code database.table.column}, unless they are an alias as it stands. */
    private void qualifiedColumns(int start, Set<String> aliases) {
        for (int at = 0; at < words.size(); at++) {
            Token word = words.get(at);
            if (word.start() < start || !word.isName() || !is(at + 1, ".") || spellings.containsKey(word)) {
                continue;
            }
            if (is(at + 3, ".")) {
                spellings.put(word, rule.database(word.unquoted()));
            } else if (!aliases.contains(word.unquoted())) {
                spellings.put(word, qualifiers.getOrDefault(lower(word.unquoted()), word.unquoted()));
            }
        }
    }

    private boolean is(int at, String keyword) {
        return at < words.size() && words.get(at).is(keyword);
    }

    private void object(Ddl.ObjectType type, @Nullable Name name) {
        if (type.isTableLike()) {
            table(name, false);
        } else if (name != null) {
            database(name);
        }
    }

    private void table(@Nullable Name name, boolean isNew) {
        if (name != null) {
            TableName written = new TableName(database(name), name.value().table());
            spellings.put(name.last(), isNew ? rule.newTable(written.table()) : rule.table(written));
        }
    }

    @CanIgnoreReturnValue
    private String database(Name name) {
        String spelt = rule.database(name.value().schema());
        if (name.isQualified()) {
            spellings.put(name.tokens().get(0), spelt);
        }
        return spelt;
    }

    private Entry.Sql result(String database) {
        SqlEditor editor = new SqlEditor(sql.in(database));
        spellings.forEach((word, spelt) -> {
            if (!spelt.equals(word.unquoted())) {
                editor.rename(List.of(word), spelt);
            }
        });
        return editor.result();
    }
}
