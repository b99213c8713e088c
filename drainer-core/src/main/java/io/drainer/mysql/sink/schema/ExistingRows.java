package io.drainer.mysql.sink.schema;

import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Note;
import io.drainer.model.statement.TableClauses;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.TableFacts;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the ALTERs that give a table's rows values which are not logged, and which a second server would not arrive at. */
final class ExistingRows {
    private ExistingRows() {}

    /** What the statement does that cannot be repeated on the rows that are there, as a predicate. */
    static Optional<String> unrepeatable(DdlSession downstream, Entry.Sql sql, Ddl.ChangeTable change) {
        TableClauses clauses = change.clauses();
        TableFacts table = downstream.table(change.table().value());
        if (!clauses.inventsValues() || !table.exists()) {
            return Optional.empty();
        }
        if (clauses.unrepeatableDefault() != null && table.hasRow("LIMIT 1")) {
            return Optional.of("fills the existing rows from " + clauses.unrepeatableDefault() + "()");
        }
        return clauses.counter() != null
                        && numbersByStorage(table, sql, clauses.counter().formerly())
                ? Optional.of(
                        "gives the existing rows AUTO_INCREMENT numbers in the order that they happen to be stored in")
                : Optional.empty();
    }

    /** A column that is there already gets new numbers only in place of NULL and 0. */
    private static boolean numbersByStorage(TableFacts table, Entry.Sql sql, @Nullable String column) {
        // Among other rows than the upstream's, the order of a key does not give the same numbers either.
        boolean orderMayDiffer = Note.OTHER_ROWS.of(sql).isPresent()
                ? table.hasRow("LIMIT 1")
                : !table.isStoredInKeyOrder() && table.hasRow("LIMIT 1, 1");
        return orderMayDiffer
                && (column == null || table.hasRow("WHERE IFNULL(" + SqlText.quote(column) + ", 0) = 0 LIMIT 1"));
    }
}
