package io.drainer.mysql.adapt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Note;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.KeyDefinition;
import io.drainer.mysql.ddl.KeyDefinition.Sort;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.ddl.TableClause;
import io.drainer.mysql.ddl.TableClause.Kind;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.TableFacts;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The table that a statement changes, as the downstream prints it. It is read when first needed, and may be missing. */
final class ExistingTable {
    private final Supplier<Optional<Entry.Sql>> printed;
    private final Supplier<List<TableClause>> clauses;

    /** A table that is being created has nothing yet, whatever is there under its name. */
    ExistingTable(Session downstream, Ddl ddl) {
        printed = Suppliers.memoize(() -> ddl instanceof Ddl.ChangeTable change
                ? print(new TableFacts(downstream, change.table().value()))
                : Optional.empty());
        clauses = Suppliers.memoize(() -> printed.get().map(TableClause::of).orElse(List.of()));
    }

    private static Optional<Entry.Sql> print(TableFacts table) {
        return ServerError.unless(ServerError.MISSING_TABLE, table::showCreate)
                .map(bytes -> Statements.printed(
                        new String(bytes, UTF_8), table.table().schema(), ""))
                .map(sql -> Note.WRITER.on(sql, table.session().flavour().version()));
    }

    boolean exists() {
        return printed.get().isPresent();
    }

    List<ColumnSpec> columns() {
        return ColumnSpec.among(clauses.get());
    }

    Optional<ColumnSpec> column(String name) {
        return columns().stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .findAny();
    }

    /** Its indexes and constraints. */
    List<KeyDefinition> keys() {
        return keyClauses().map(KeyDefinition::of).toList();
    }

    boolean hasKey(String name, Predicate<KeyDefinition> kind) {
        return keys().stream().anyMatch(key -> kind.test(key) && name.equalsIgnoreCase(key.name()));
    }

    /** Those of the table, and not those that MariaDB keeps with a column. */
    List<CheckClause> checks() {
        return keyClauses()
                .filter(clause -> KeyDefinition.of(clause).sort() == Sort.CHECK)
                .map(clause -> CheckClause.of(clause.tokens()))
                .toList();
    }

    private Stream<TableClause> keyClauses() {
        return clauses.get().stream().filter(clause -> clause.kind() == Kind.ADD_KEY);
    }

    /** All that follows its columns and keys. */
    Optional<TableClause> optionsClause() {
        return clauses.get().isEmpty() ? Optional.empty() : Optional.of(Words.last(clauses.get()));
    }

    List<Token> options() {
        return optionsClause().map(TableClause::tokens).orElse(List.of());
    }

    /** In lower case. */
    String engine() {
        return Words.fold(Words.at(Words.option(options(), "ENGINE"), 2).text());
    }

    boolean hasPartition(String name) {
        List<Token> options = options();
        return IntStream.range(0, options.size())
                .anyMatch(at -> options.get(at).isAny("PARTITION", "SUBPARTITION")
                        && Words.at(options, at + 1).unquoted().equalsIgnoreCase(name));
    }
}
