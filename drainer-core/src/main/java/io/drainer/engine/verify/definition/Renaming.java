package io.drainer.engine.verify.definition;

import io.drainer.checkpoint.TableName;
import java.util.Locale;
import java.util.function.UnaryOperator;

/**
 * Turns one side's names into the downstream's, in its own case rule.
 *
 * @param ignoresCase whether either side does. That one prints some aliases and qualifiers in lower case.
 */
public record Renaming(UnaryOperator<TableName> table, UnaryOperator<String> database, boolean ignoresCase) {
    /** An identifier as the server prints it. */
    static final String QUOTED = "`(?:[^`]|``)*+`";

    static String unquote(String identifier) {
        return identifier.substring(1, identifier.length() - 1).replace("``", "`");
    }

    /** One spelling for a name that no route changes. */
    String fold(String name) {
        return ignoresCase ? name.toLowerCase(Locale.ROOT) : name;
    }
}
