package io.drainer.mapping.ddl;

import io.drainer.checkpoint.TableName;
import io.drainer.mapping.rules.FilterEvent;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.spi.Dialect;
import org.jspecify.annotations.Nullable;

/** The reasons why a logged statement stops the node, each with its remedy. */
record Refusals(Dialect dialect, Entry.Sql sql) {
    private static final String BY_HAND =
            "make the change on the downstream by hand if it is needed there, then pass over it with `drainer skip`";

    /** @param outside the table that it writes to, if that is outside the filter */
    DrainerException statementFormat(@Nullable TableName outside) {
        String waiver = outside == null
                ? ""
                : "or, if no trigger or view carries it into the filter, match it with an ignore-sql rule for %s; "
                        .formatted(outside);
        return new DrainerException(
                ErrorCode.STATEMENT_FORMAT,
                "the upstream logged a write as SQL text, which cannot be repeated exactly: " + dialect.excerpt(sql),
                "set binlog_format=ROW for every upstream session; " + waiver + BY_HAND);
    }

    DrainerException unknownKind() {
        return refusal("is of a kind that Drainer does not know", BY_HAND);
    }

    DrainerException entersFilter(TableName outside, TableName inside) {
        return refusal(
                "brings the content of %s, which is outside the filter or has changes that it ignores, into %s"
                        .formatted(outside, inside),
                "copy %s to the downstream as it was after this statement and pass over the statement with `drainer skip`, or leave it out of the filter"
                        .formatted(inside));
    }

    DrainerException entersSystemSchema(TableName target) {
        return refusal("moves an object to %s, in a schema that is never written".formatted(target), BY_HAND);
    }

    DrainerException replacesFiles(TableName table) {
        return refusal(
                "replaces the data files of %s, whose rows are not logged".formatted(table),
                "do the same on the downstream with the same files, then pass over it with `drainer skip`");
    }

    DrainerException versions(TableName table) {
        return refusal(
                "gives %s system versioning, under which the upstream logs a DELETE as an update, and old rows as new ones"
                        .formatted(table),
                "leave the table out of the filter, and start again");
    }

    DrainerException merged(Object name, FilterEvent event) {
        return refusal(
                "is about %s, whose route may share its target with other tables, and would remove their rows too"
                        .formatted(name),
                "add \"%s\" to ignore-event for it, or %s".formatted(event.label(), BY_HAND));
    }

    DrainerException altersMerged(TableName table) {
        return refusal(
                "is about %s, whose route may share its target with other tables, and could drop or change their values too"
                        .formatted(table),
                "pass over it with `drainer skip`, and make the change on the downstream by hand when the last of those tables has it");
    }

    DrainerException taken(TableName target) {
        return refusal(
                "calls for a copy of %s, but the downstream has another table of that name".formatted(target),
                "rename or drop that one downstream, and start again");
    }

    DrainerException contested(TableName table, TableName target) {
        return refusal(
                "is about %s, but the downstream's %s holds another table: %s"
                        .formatted(
                                table,
                                target,
                                table.equals(target) ? "one that a route leads there" : "the upstream's of that name"),
                "leave one of the two out of the filter, or route it elsewhere; or merge them, with a route from %1$s to %1$s; or, if only one of them exists, %2$s"
                        .formatted(target, BY_HAND));
    }

    DrainerException losesKeptRows(TableName table, TableName working) {
        return refusal(
                "replaces %s with its working table %s, which lacks the rows that an event filter has kept downstream"
                        .formatted(table, working),
                "downstream, insert those rows into the working table and run the statement; then pass over it with `drainer skip`");
    }

    DrainerException unlistsKeptRows(TableName table) {
        return refusal(
                "would delete the rows that an event filter has kept in %s, unless its new partitions list their values"
                        .formatted(table),
                "reorganize the downstream's partitions by hand so that they list those values too; then pass over it with `drainer skip`");
    }

    DrainerException dropsUnknownTables(String database) {
        return refusal(
                "drops tables of %s that a wildcard routes to another database, so their names are not known"
                        .formatted(database),
                "add \"drop database\" to ignore-event for it, or " + BY_HAND);
    }

    DrainerException bodyBrokenByRoute(TableName table, TableName target) {
        return refusal(
                "has a body that uses %s, which is routed to %s, and cannot be rewritten safely"
                        .formatted(table, target),
                "leave it out with an ignore-sql rule for its database, or " + BY_HAND);
    }

    private DrainerException refusal(String problem, String remedy) {
        return new DrainerException(
                ErrorCode.UNSUPPORTED_CHANGE, "the statement %s %s".formatted(dialect.excerpt(sql), problem), remedy);
    }
}
