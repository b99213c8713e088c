package io.drainer.mysql.server.catalog;

import io.drainer.checkpoint.TableName;
import io.drainer.model.table.ForeignKey;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.Trait;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads a server's foreign keys.
 *
 * <p>TiDB's information_schema gives the child's database for the parent's: in {@code referential_constraints} always, and in
 * {@code key_column_usage} too in 7.1 and 7.5. Nor does it say which keys are inert. SHOW CREATE TABLE tells both.
 *
 * <p>MariaDB's {@code referential_constraints} is empty for an account that may only read. There the keys come from
 * {@code key_column_usage}, and their rules from SHOW CREATE TABLE.
 */
record ForeignKeyQueries(Session session) {
    private static final Pattern PRINTED_KEY = Pattern.compile(
            "CONSTRAINT (%1$s) FOREIGN KEY \\((?:%1$s,? ?)+\\) REFERENCES (?:(%1$s)\\.)?(.*?)( /\\* FOREIGN KEY INVALID \\*/)?"
                    .formatted(PrintedTable.NAME),
            Pattern.DOTALL);

    /** {@code rest} is what follows the parent's database, with names masked. */
    private record PrintedKey(String parentDatabase, String rest, boolean inert) {
        ForeignKey.Action actionOn(String change) {
            return Stream.of("CASCADE", "SET NULL")
                    .filter(rule -> rest.contains(" ON " + change + " " + rule))
                    .map(ForeignKeyQueries::action)
                    .findFirst()
                    .orElse(ForeignKey.Action.NONE);
        }
    }

    DeclaredKeys read() {
        if (session.has(Trait.MARIADB_PRIVILEGES)) {
            return new DeclaredKeys(withPrintedRules(), List.of());
        }
        List<ForeignKey> listed = listed();
        if (session.has(Trait.MYSQL_CATALOG)) {
            return new DeclaredKeys(listed, List.of());
        }
        Map<TableName, Map<String, PrintedKey>> printed = new HashMap<>();
        List<ForeignKey> enforced = new ArrayList<>();
        List<ForeignKey> inert = new ArrayList<>();
        for (ForeignKey key : listed) {
            PrintedKey own = printed.computeIfAbsent(key.child(), this::printedKeys)
                    .getOrDefault(key.name(), new PrintedKey(key.parent().schema(), "", false));
            TableName parent = session.fold(
                    new TableName(own.parentDatabase(), key.parent().table()));
            (own.inert() ? inert : enforced)
                    .add(new ForeignKey(
                            key.child(), key.name(), parent, key.columns(), key.onDelete(), key.onUpdate()));
        }
        return new DeclaredKeys(enforced, inert);
    }

    private List<ForeignKey> withPrintedRules() {
        record Link(TableName child, String name, TableName parent) {}
        Map<List<String>, Map<String, String>> columns = foreignKeyColumns();
        List<Link> links = session.list(
                "SELECT table_schema, table_name, constraint_name, referenced_table_schema, referenced_table_name"
                        + " FROM information_schema.key_column_usage WHERE referenced_column_name IS NOT NULL AND ordinal_position = 1",
                row -> new Link(
                        new TableName(row.getString(1), row.getString(2)),
                        row.getString(3),
                        new TableName(row.getString(4), row.getString(5))));
        Map<TableName, Map<String, PrintedKey>> printed = new HashMap<>();
        List<ForeignKey> keys = new ArrayList<>();
        for (Link link : links) {
            PrintedKey own =
                    printed.computeIfAbsent(link.child(), this::printedKeys).get(link.name());
            // Otherwise the key has been dropped since it was listed.
            if (own != null) {
                keys.add(new ForeignKey(
                        session.fold(link.child()),
                        link.name(),
                        session.fold(link.parent()),
                        columns.getOrDefault(
                                List.of(link.child().schema(), link.child().table(), link.name()), Map.of()),
                        own.actionOn("DELETE"),
                        own.actionOn("UPDATE")));
            }
        }
        return keys;
    }

    /** By their names. None if the table has been dropped since it was listed. */
    private Map<String, PrintedKey> printedKeys(TableName child) {
        return ServerError.unless(ServerError.MISSING_TABLE, new TableFacts(session, child)::showCreate).stream()
                .flatMap(text -> new PrintedTable(text).items().stream())
                .map(PRINTED_KEY::matcher)
                .filter(Matcher::matches)
                .collect(Collectors.toMap(
                        key -> PrintedTable.unquote(key.group(1)),
                        key -> new PrintedKey(
                                key.group(2) == null ? child.schema() : PrintedTable.unquote(key.group(2)),
                                PrintedTable.masked(key.group(3)),
                                key.group(4) != null),
                        (first, second) -> first));
    }

    private List<ForeignKey> listed() {
        Map<List<String>, Map<String, String>> columns = foreignKeyColumns();
        return session.list(
                "SELECT constraint_schema, table_name, constraint_name, unique_constraint_schema, referenced_table_name, delete_rule, update_rule"
                        + " FROM information_schema.referential_constraints",
                row -> new ForeignKey(
                        session.fold(new TableName(row.getString(1), row.getString(2))),
                        row.getString(3),
                        session.fold(new TableName(row.getString(4), row.getString(5))),
                        columns.getOrDefault(List.of(row.getString(1), row.getString(2), row.getString(3)), Map.of()),
                        action(row.getString(6)),
                        action(row.getString(7))));
    }

    private static ForeignKey.Action action(String rule) {
        return switch (rule) {
            case "CASCADE" -> ForeignKey.Action.CASCADE;
            case "SET NULL" -> ForeignKey.Action.SET_NULL;
            default -> ForeignKey.Action.NONE;
        };
    }

    /** By schema, table and name of the key. */
    private Map<List<String>, Map<String, String>> foreignKeyColumns() {
        record Part(List<String> key, String column, String referenced) {}
        return session
                .list(
                        "SELECT table_schema, table_name, constraint_name, LOWER(column_name), LOWER(referenced_column_name)"
                                + " FROM information_schema.key_column_usage WHERE referenced_column_name IS NOT NULL",
                        row -> new Part(
                                List.of(row.getString(1), row.getString(2), row.getString(3)),
                                row.getString(4),
                                row.getString(5)))
                .stream()
                .collect(Collectors.groupingBy(
                        Part::key, Collectors.toMap(Part::column, Part::referenced, (first, second) -> first)));
    }
}
