package io.drainer.mysql.adapt;

import io.drainer.model.statement.Ddl;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.TableFacts;
import java.util.Optional;

/** Changes of a column's type that MySQL and MariaDB both make, and that give the table's rows other values on each. */
record Conversions(Draft draft, TableFacts table) {
    /** What the statement does to the rows that are there, as a predicate; empty if both servers do the same. */
    static Optional<String> unlike(Draft draft) {
        if (!(draft.ddl() instanceof Ddl.ChangeTable change) || !(draft.leavesMariaDb() || draft.entersMariaDb())) {
            return Optional.empty();
        }
        Conversions conversions = new Conversions(
                draft, new TableFacts(draft.downstream(), change.table().value()));
        return draft.columns().stream()
                .flatMap(column -> Optional.ofNullable(column.clause().formerly())
                        .flatMap(draft.table()::column)
                        .flatMap(old -> conversions.unlike(old, column))
                        .stream())
                .findFirst();
    }

    private Optional<String> unlike(ColumnSpec old, ColumnSpec column) {
        String name = SqlText.quote(old.name());
        if (old.isString()
                && column.typeName().matches("(TINY|SMALL|MEDIUM|BIG)?INT(EGER|\\d)?|BOOL(EAN)?")
                && table.hasRow(
                        "WHERE %s LIKE '%%.%%' OR %1$s LIKE '%%e%%' OR %1$s LIKE '%%E%%' LIMIT 1".formatted(name))) {
            return Optional.of(
                    "makes integers of the fractions in %s, which MySQL rounds and MariaDB cuts off".formatted(name));
        }
        boolean wasJson =
                old.checks().stream().map(CheckClause::of).anyMatch(check -> check.validatesJsonIn(old.name()));
        if (wasJson
                && draft.entersMariaDb()
                && column.isString()
                && table.hasRow("WHERE " + name + " IS NOT NULL LIMIT 1")) {
            return Optional.of("makes text of the JSON in %s, which MySQL spells in its own way".formatted(name));
        }
        return Optional.empty();
    }
}
