package io.drainer.mapping;

import io.drainer.checkpoint.TableName;
import io.drainer.model.statement.TableClauses;
import io.drainer.spi.TableLookup;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The server names a foreign key {@code t_ibfk_1} and a CHECK {@code t_chk_1} after their table, and renames them with it.
 * So where a route renames a table, every name of that form follows, whether the server chose it or a statement spells it.
 */
record ConstraintNames(Rules rules) {
    /** pt-online-schema-change copies the real table's constraints to its working table, with underscores before them. */
    String routed(TableName table, String name) {
        for (TableName base : rules.shadows().withBases(table)) {
            Matcher parts = Pattern.compile("(?is)(_*)" + Pattern.quote(base.table()) + "(_(?:ibfk|chk)_.*)")
                    .matcher(name);
            if (parts.matches()) {
                String target = rules.routes().route(base).table();
                return target.equals(base.table()) ? name : parts.group(1) + target + parts.group(2);
            }
        }
        return name;
    }

    /**
     * A table that was loaded from a dump may have kept the upstream's names. An index has a routed name only if the server
     * made it for a foreign key, and named it after that.
     */
    String routed(TableName table, TableClauses.Label label, TableLookup downstream) {
        String routed = routed(table, label.name());
        TableName target = rules.routes().route(table);
        boolean keepsName = routed.equals(label.name())
                || switch (label.use()) {
                    case NEW_CONSTRAINT -> false;
                    case EXISTING_CONSTRAINT -> downstream.hasConstraint(target, label.name());
                    case EXISTING_INDEX -> !downstream.hasIndex(target, routed);
                };
        return keepsName ? label.name() : routed;
    }
}
