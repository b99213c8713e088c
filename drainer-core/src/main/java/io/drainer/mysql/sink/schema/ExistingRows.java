package io.drainer.mysql.sink.schema;

import static java.util.Objects.requireNonNullElse;

import com.google.common.math.IntMath;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Note;
import io.drainer.model.statement.TableClauses;
import io.drainer.mysql.ddl.SqlMode;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.ddl.TableClause;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.TableFacts;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the ALTERs that give a table's rows values which are not logged, and which a second server would not arrive at. */
final class ExistingRows {
    private static final Pattern TIME_TYPE = Pattern.compile("(?:time|datetime|timestamp)(?:\\(([0-5])\\))?");

    private ExistingRows() {}

    /** What the statement does that cannot be repeated on the rows that are there, as a predicate. */
    static Optional<String> unrepeatable(DdlSession downstream, Entry.Sql sql, Ddl.ChangeTable change) {
        TableClauses clauses = change.clauses();
        TableFacts table = downstream.table(change.table().value());
        if (Statements.tokens(sql).stream().takeWhile(word -> !word.is("TABLE")).anyMatch(word -> word.is("IGNORE"))
                && change.change() == Ddl.Change.ALTER
                && table.exists()
                && !table.isStoredInKeyOrder()
                && table.hasRow("LIMIT 1, 1")) {
            return Optional.of("keeps, of rows with one key, the one that happens to be stored first");
        }
        if (roundsInstead(downstream, sql, table)) {
            return Optional.of("cuts off digits of a second, which the downstream can only round");
        }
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

    private static boolean roundsInstead(DdlSession downstream, Entry.Sql sql, TableFacts table) {
        Session session = downstream.session();
        if (!SqlMode.truncatesFractions(sql)
                || session.has(Trait.TRUNCATE_FRACTIONAL_MODE)
                || session.has(Trait.MARIADB_MODES)) {
            return false;
        }
        for (TableClause clause : TableClause.of(sql)) {
            Matcher type = TIME_TYPE.matcher(clause.type());
            if (clause.formerly() != null && type.matches()) {
                int unit = IntMath.pow(10, 6 - Integer.parseInt(requireNonNullElse(type.group(1), "0")));
                String rounded = "WHERE MICROSECOND(%s) %% %d * 2 >= %2$d LIMIT 1"
                        .formatted(SqlText.quote(clause.formerly()), unit);
                // MODIFY IF EXISTS may name a column that is missing.
                if (table.exists()
                        && ServerError.unless(ServerError.NO_SUCH_COLUMN, () -> table.hasRow(rounded))
                                .orElse(false)) {
                    return true;
                }
            }
        }
        return false;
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
