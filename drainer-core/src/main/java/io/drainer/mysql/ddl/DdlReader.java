package io.drainer.mysql.ddl;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Ddl.ObjectType;
import io.drainer.model.statement.Ddl.Verb;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Tells the kind of a statement from its first words. */
public final class DdlReader {
    private static final Set<String> IRRELEVANT_VERBS = Set.of(
            "GRANT", "REVOKE", "FLUSH", "ANALYZE", "OPTIMIZE", "REPAIR", "INSTALL", "UNINSTALL", "LOCK", "UNLOCK");

    /** What follows CREATE, ALTER or DROP for accounts, temporary tables and objects of the whole server. */
    private static final Set<String> IRRELEVANT_OBJECTS = Set.of(
            "USER",
            "ROLE",
            "TEMPORARY",
            "GLOBAL",
            "TABLESPACE",
            "UNDO",
            "LOGFILE",
            "SERVER",
            "INSTANCE",
            "RESOURCE",
            "PLACEMENT");

    private final Cursor in;
    private final TableStatementReader tables;

    private DdlReader(Entry.Sql sql) {
        this.in = new Cursor(sql);
        this.tables = new TableStatementReader(in);
    }

    /** Throws a {@link DrainerException} if the kind is known but the names cannot be read. */
    public static Ddl read(Entry.Sql sql) {
        return new DdlReader(sql).statement();
    }

    private Ddl statement() {
        if (in.atEnd()) {
            return new Ddl.Irrelevant("an empty statement");
        }
        String verb = in.next().keyword();
        return switch (verb) {
            case "CREATE", "ALTER", "DROP" -> definition(Verb.valueOf(verb));
            case "RENAME" -> in.sees("USER") ? irrelevant(verb) : tables.rename();
            case "TRUNCATE" -> tables.truncate();
            case "INSERT", "REPLACE" -> insert();
            case "UPDATE" -> update();
            case "DELETE" -> delete();
            case "LOAD" -> load();
            case "WITH", "SELECT", "DO", "CALL", "(" -> new Ddl.Write(null);
            case "SET" -> in.sees("PASSWORD") || in.sees("DEFAULT", "ROLE") ? irrelevant(verb) : new Ddl.Unknown();
            default -> IRRELEVANT_VERBS.contains(verb) ? new Ddl.Irrelevant(verb) : new Ddl.Unknown();
        };
    }

    private Ddl definition(Verb verb) {
        in.accept("OR", "REPLACE");
        if (IRRELEVANT_OBJECTS.contains(in.keyword())
                || in.sees("SPATIAL", "REFERENCE")
                || (verb == Verb.DROP && in.sees("TRIGGER"))) {
            return irrelevant(verb.name());
        }
        if (in.acceptAny("DATABASE", "SCHEMA")) {
            return database(verb);
        }
        in.skipAll("ONLINE", "OFFLINE", "IGNORE", "UNIQUE", "FULLTEXT", "SPATIAL", "VECTOR", "COLUMNAR");
        if (verb != Verb.ALTER && in.accept("INDEX")) {
            return tables.index(verb);
        }
        if (verb == Verb.DROP) {
            return drop();
        }
        if (in.accept("TABLE")) {
            return verb == Verb.CREATE ? tables.create() : tables.alter();
        }
        return new DefinitionReader(in, verb).read();
    }

    private Ddl irrelevant(String verb) {
        return new Ddl.Irrelevant(verb + " " + in.keyword());
    }

    private Ddl database(Verb verb) {
        boolean conditional = in.acceptCondition();
        boolean unnamed = verb == Verb.ALTER
                && (in.peek(0).isAny("DEFAULT", "CHARACTER", "CHAR", "COLLATE", "READ")
                        || (in.sees("COMMENT")
                                && (in.peek(1).is("=") || in.peek(1).type() == Token.Type.STRING))
                        || in.sees("ENCRYPTION", "=")
                        || (in.sees("ENCRYPTION") && in.peek(1).type() == Token.Type.STRING));
        List<Token> spelling = unnamed ? List.of() : List.of(in.next());
        String name = unnamed ? in.defaultDatabase() : in.identifier(spelling.get(0));
        String characterSet = null;
        String collation = null;
        List<Token> readOnly = List.of();
        while (in.hasMore()) {
            if (in.acceptCharacterSet()) {
                characterSet = in.optionValue();
            } else if (in.accept("COLLATE")) {
                collation = in.optionValue();
            } else if (in.accept("READ", "ONLY")) {
                in.accept("=");
                readOnly = List.of(in.next());
            } else {
                in.next();
            }
        }
        return new Ddl.Database(verb, name, spelling, conditional, characterSet, collation, readOnly);
    }

    private Ddl drop() {
        ObjectType type = in.accept("TABLES") ? ObjectType.TABLE : DefinitionReader.objectType(in);
        if (type == null) {
            return new Ddl.Unknown();
        }
        Token keyword = in.previous();
        boolean conditional = in.accept("IF", "EXISTS");
        if (type == ObjectType.FUNCTION
                && in.defaultDatabase().isEmpty()
                && !in.peek(1).is(".")) {
            return new Ddl.Irrelevant("DROP of a loadable function");
        }
        List<Name> names = new ArrayList<>();
        do {
            names.add(in.name());
        } while (in.accept(","));
        in.skipRest();
        return new Ddl.Drop(type, keyword, conditional, names);
    }

    private Ddl insert() {
        in.skipAll("LOW_PRIORITY", "DELAYED", "HIGH_PRIORITY", "IGNORE", "INTO");
        return new Ddl.Write(in.name().value());
    }

    private Ddl update() {
        in.skipAll("LOW_PRIORITY", "IGNORE");
        return writeToOneTable("SET");
    }

    private Ddl delete() {
        in.skipAll("LOW_PRIORITY", "QUICK", "IGNORE");
        return in.accept("FROM") ? writeToOneTable("WHERE", "ORDER", "LIMIT") : new Ddl.Write(null);
    }

    /** The statement is about one table if at most an alias stands between its name and the next clause. */
    private Ddl writeToOneTable(String... nextClauses) {
        if (!in.peek(0).isName()) {
            return new Ddl.Write(null);
        }
        TableName table = in.name().value();
        in.accept("AS");
        if (in.acceptAny(nextClauses)) {
            return new Ddl.Write(table);
        }
        if (in.peek(0).isName()) {
            in.next();
        }
        return new Ddl.Write(in.atEnd() || in.acceptAny(nextClauses) ? table : null);
    }

    private Ddl load() {
        if (!in.acceptAny("DATA", "XML")) {
            return new Ddl.Unknown();
        }
        in.skipPast("TABLE");
        return new Ddl.Write(in.name().value());
    }
}
