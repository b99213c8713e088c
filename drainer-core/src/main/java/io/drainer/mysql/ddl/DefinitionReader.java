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
import org.jspecify.annotations.Nullable;

/** Reads the head of a CREATE or ALTER of a view, routine, event, trigger or sequence, and leaves its body alone. */
final class DefinitionReader {
    private final Cursor in;
    private final Verb verb;
    private final List<Token> definer = new ArrayList<>();
    private @Nullable Name newName;
    private @Nullable Option security;
    private @Nullable Option status;

    DefinitionReader(Cursor in, Verb verb) {
        this.in = in;
        this.verb = verb;
    }

    /** Reads the words of a type. */
    static @Nullable ObjectType objectType(Cursor in) {
        return in.accept("PACKAGE", "BODY")
                ? ObjectType.PACKAGE_BODY
                : Enums.getIfPresent(ObjectType.class, in.next().keyword()).orNull();
    }

    Ddl read() {
        if (in.accept("ALGORITHM", "=")) {
            in.next();
        }
        readDefiner();
        Option viewSecurity = in.accept("SQL", "SECURITY") ? word() : absent();
        in.skipAll("JSON", "RELATIONAL", "DUALITY", "AGGREGATE");
        if (verb == Verb.CREATE && in.accept("TRIGGER")) {
            return trigger();
        }
        ObjectType type = objectType(in);
        if (type == null || type == ObjectType.TABLE) {
            return new Ddl.Unknown();
        }
        in.acceptCondition();
        if (type == ObjectType.FUNCTION && in.peek(1).is("RETURNS")) {
            return new Ddl.Irrelevant("CREATE of a loadable function");
        }
        Name name = in.name();
        if (type == ObjectType.VIEW) {
            security = viewSecurity;
        } else if (type == ObjectType.EVENT) {
            readEvent();
        } else if (type != ObjectType.SEQUENCE && type != ObjectType.LIBRARY) {
            readRoutine(type);
        }
        int bodyStart = in.previous().end();
        if (type.isTableLike()) {
            in.skipRest();
        }
        return new Ddl.Define(verb, type, name, newName, definer, security, status, bodyStart);
    }

    private void readDefiner() {
        if (!in.sees("DEFINER", "=")) {
            return;
        }
        definer.addAll(List.of(in.next(), in.next(), in.next()));
        while (in.peek(0).isAny("@", ".", "-", "(")) {
            definer.addAll(List.of(in.next(), in.next()));
        }
    }

    private Ddl trigger() {
        in.acceptCondition();
        Name name = in.name();
        in.skipPast("ON");
        return new Ddl.CreateTrigger(name, in.name(name.value().schema()));
    }

    private void readRoutine(ObjectType type) {
        in.skipParentheses();
        if (type == ObjectType.FUNCTION && in.acceptAny("RETURNS", "RETURN")) {
            skipDataType();
        }
        security = absent();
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
    }

    private void skipDataType() {
        in.next();
        while (true) {
            if (in.sees("(")) {
                in.skipParentheses();
            } else if (in.acceptCharacterSet() || in.acceptAny("COLLATE", ".")) {
                in.next();
            } else if (!in.acceptAny("UNSIGNED", "SIGNED", "ZEROFILL", "PRECISION", "VARYING", "BINARY")) {
                return;
            }
        }
    }

    /** The status stands after the schedule and the new name, and before COMMENT and DO. */
    private void readEvent() {
        while (!in.atEnd() && !in.peek(0).isAny("ENABLE", "DISABLE", "COMMENT", "DO", ";")) {
            if (in.accept("RENAME", "TO")) {
                newName = in.name();
            } else if (in.accept("@")) {
                in.next();
            } else {
                in.next();
                in.skipParentheses();
            }
        }
        status = in.peek(0).isAny("ENABLE", "DISABLE") ? word() : absent();
    }

    private Option word() {
        return new Option(in.keyword(), in.next());
    }

    private Option absent() {
        return new Option("", in.previous());
    }
}
