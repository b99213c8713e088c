package io.drainer.mysql.ddl;

import com.google.common.base.Enums;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Ddl.ObjectType;
import io.drainer.model.statement.Ddl.Option;
import io.drainer.model.statement.Ddl.Verb;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the head of a CREATE or ALTER of a view, routine, event, trigger or sequence, and leaves its body alone. */
final class DefinitionReader {
    private final Cursor in;
    private final Verb verb;
    private final List<Token> definer = new ArrayList<>();

    DefinitionReader(Cursor in, Verb verb) {
        this.in = in;
        this.verb = verb;
    }

    static @Nullable ObjectType objectType(String keyword) {
        return Enums.getIfPresent(ObjectType.class, keyword).orNull();
    }

    Ddl read() {
        if (in.accept("ALGORITHM", "=")) {
            in.next();
        }
        readDefiner();
        Option viewSecurity = in.accept("SQL", "SECURITY") ? word() : absent();
        in.skipAll("JSON", "RELATIONAL", "DUALITY");
        if (verb == Verb.CREATE && in.accept("TRIGGER")) {
            return trigger();
        }
        ObjectType type = objectType(in.keyword(in.next()));
        if (type == null) {
            return new Ddl.Unknown();
        }
        if (!in.accept("IF", "NOT", "EXISTS")) {
            in.accept("IF", "EXISTS");
        }
        if (type == ObjectType.FUNCTION && in.keyword(in.peek(1)).equals("RETURNS")) {
            return new Ddl.Irrelevant("CREATE of a loadable function");
        }
        Name name = in.name();
        return switch (type) {
            case TABLE -> new Ddl.Unknown();
            case VIEW, SEQUENCE -> {
                Ddl define = define(type, name, null, type == ObjectType.VIEW ? viewSecurity : null, null);
                in.skipRest();
                yield define;
            }
            case PROCEDURE, FUNCTION -> routine(type, name);
            case LIBRARY -> define(type, name, null, null, null);
            case EVENT -> event(name);
        };
    }

    private void readDefiner() {
        if (!in.sees("DEFINER", "=")) {
            return;
        }
        definer.addAll(List.of(in.next(), in.next(), in.next()));
        while (Set.of("@", ".", "-", "(").contains(in.keyword())) {
            definer.addAll(List.of(in.next(), in.next()));
        }
    }

    private Ddl trigger() {
        in.accept("IF", "NOT", "EXISTS");
        Name name = in.name();
        in.skipPast("ON");
        return new Ddl.CreateTrigger(name, in.name(name.value().schema()));
    }

    private Ddl routine(ObjectType type, Name name) {
        in.skipParentheses();
        if (type == ObjectType.FUNCTION && in.accept("RETURNS")) {
            skipDataType();
        }
        Option security = absent();
        while (!in.atEnd()) {
            if (in.accept("SQL", "SECURITY")) {
                security = word();
            } else if (in.acceptAny("COMMENT", "LANGUAGE")) {
                in.next();
            } else if (!in.acceptAny("NOT", "DETERMINISTIC")
                    && !in.accept("CONTAINS", "SQL")
                    && !in.accept("NO", "SQL")
                    && !in.accept("READS", "SQL", "DATA")
                    && !in.accept("MODIFIES", "SQL", "DATA")) {
                break;
            }
        }
        return define(type, name, null, security, null);
    }

    private void skipDataType() {
        in.next();
        while (true) {
            if (in.sees("(")) {
                in.skipParentheses();
            } else if (in.acceptAny("CHARSET", "COLLATE") || in.accept("CHARACTER", "SET")) {
                in.next();
            } else if (!in.acceptAny("UNSIGNED", "SIGNED", "ZEROFILL", "PRECISION", "VARYING", "BINARY")) {
                return;
            }
        }
    }

    /** The status stands after the schedule and the new name, and before COMMENT and DO. */
    private Ddl event(Name name) {
        Name newName = null;
        while (!in.atEnd() && !Set.of("ENABLE", "DISABLE", "COMMENT", "DO", ";").contains(in.keyword())) {
            if (in.accept("RENAME", "TO")) {
                newName = in.name();
            } else if (in.accept("@")) {
                in.next();
            } else {
                in.next();
                in.skipParentheses();
            }
        }
        Option status = in.sees("ENABLE") || in.sees("DISABLE") ? word() : absent();
        return define(ObjectType.EVENT, name, newName, null, status);
    }

    private Option word() {
        return new Option(in.keyword(), in.next());
    }

    private Option absent() {
        return new Option("", in.previous());
    }

    private Ddl define(
            ObjectType type, Name name, @Nullable Name newName, @Nullable Option security, @Nullable Option status) {
        return new Ddl.Define(
                verb,
                type,
                name,
                newName,
                definer,
                security,
                status,
                in.previous().end());
    }
}
