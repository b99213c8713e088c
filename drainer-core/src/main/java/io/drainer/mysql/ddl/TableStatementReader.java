package io.drainer.mysql.ddl;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.drainer.model.statement.ColumnChanges;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Ddl.Change;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.TableClauses;
import io.drainer.model.statement.Token;
import io.drainer.model.table.Shape;
import io.drainer.mysql.server.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads statements about tables, from after their first words. */
record TableStatementReader(Cursor in) {
    Ddl create() {
        Token keyword = in.previous();
        boolean conditional = in.accept("IF", "NOT", "EXISTS");
        Name table = in.name();
        Name like = in.accept("LIKE") || in.accept("(", "LIKE") ? in.name() : null;
        List<Token> rest = new ArrayList<>();
        while (in.hasMore()) {
            if (like == null
                    && (in.peek(0).isAny("SELECT", "TABLE") || in.sees("VALUES", "ROW") || in.sees("VALUES", "("))) {
                return new Ddl.Write(table.value());
            }
            rest.add(in.next());
        }
        Cursor list = in.over(rest);
        Token columnsEnd = list.sees("(") ? Iterables.getLast(list.term()) : null;
        List<TableClause> clauses = ClauseReader.ofCreate(in.over(rest));
        TableOptions options = new TableOptions(clauses);
        Cursor start = options.words();
        return new Ddl.CreateTable(
                keyword,
                conditional,
                table,
                like,
                columnsEnd,
                Stream.of("CHARSET", "CHARACTER", "CHAR", "COLLATE").anyMatch(options::has),
                start.seek("START", "TRANSACTION") ? List.of(start.next(), start.next()) : List.of(),
                summary(table, clauses, true, List.of()));
    }

    Ddl alter() {
        in.accept("IF", "EXISTS");
        return change(Change.ALTER, List.of());
    }

    Ddl index(Ddl.Verb verb) {
        boolean creates = verb == Ddl.Verb.CREATE;
        List<TableClauses.WrittenName> dropped =
                creates ? List.of() : List.of(KeyClauses.label(in, TableClauses.Use.EXISTING_INDEX));
        in.skipPast("ON");
        return change(creates ? Change.CREATE_INDEX : Change.DROP_INDEX, dropped);
    }

    Ddl truncate() {
        in.accept("TABLE");
        return change(Change.TRUNCATE, List.of());
    }

    Ddl rename() {
        if (!in.acceptAny("TABLE", "TABLES")) {
            return new Ddl.Unknown();
        }
        boolean conditional = in.accept("IF", "EXISTS");
        List<Ddl.Move> moves = new ArrayList<>();
        do {
            Name from = in.name();
            in.skipWait();
            in.expect("TO");
            moves.add(new Ddl.Move(from, in.name()));
        } while (in.accept(","));
        in.skipRest();
        return new Ddl.Rename(moves, conditional);
    }

    /** @param labels the names of indexes that stand before the table's */
    private Ddl change(Change usual, List<TableClauses.WrittenName> labels) {
        Name table = in.name();
        List<TableClause> clauses = ClauseReader.ofAlter(in);
        TableOptions tableOptions = new TableOptions(clauses);
        Change change = tableOptions.reorganizesLists() ? Change.REORGANIZE_LISTS : usual;
        Name newName = null;
        Name partner = null;
        Cursor options = tableOptions.words();
        do {
            Cursor option = in.over(options.item());
            change = requireNonNullElse(specialChange(option), change);
            if (option.accept("RENAME")) {
                option.acceptAny("TO", "AS", "=");
                newName = option.name();
            } else if (option.accept("CONVERT", "TABLE")
                    || option.find(option.sees("CONVERT") ? "TO" : "WITH", "TABLE")) {
                partner = option.name();
            }
        } while (options.accept(","));
        return new Ddl.ChangeTable(
                change,
                table,
                newName,
                partner,
                new ColumnClauses(clauses).reusesName(),
                summary(table, clauses, false, labels));
    }

    private static @Nullable Change specialChange(Cursor option) {
        boolean partition = option.peek(1).is("PARTITION");
        return switch (option.keyword()) {
            case "ADD" -> partition ? Change.ADD_PARTITION : null;
            case "DROP" -> partition ? Change.DROP_PARTITION : null;
            case "TRUNCATE" -> partition ? Change.TRUNCATE_PARTITION : null;
            case "CONVERT" ->
                partition ? Change.DROP_PARTITION : option.peek(1).is("TABLE") ? Change.ADD_PARTITION : null;
            case "DISCARD", "IMPORT" -> Change.REPLACE_FILES;
            default -> null;
        };
    }

    private TableClauses summary(
            Name table, List<TableClause> clauses, boolean creates, List<TableClauses.WrittenName> labels) {
        ColumnClauses columns = new ColumnClauses(clauses);
        KeyClauses keys = new KeyClauses(table, clauses);
        TableOptions options = new TableOptions(clauses);
        // Names prove nothing of signs and character sets, which such a server may leave out of its rows.
        boolean bare = !in.writer().has(Trait.ALWAYS_LOGS_SIGNS);
        return new TableClauses(
                creates && !bare ? columns.added() : Shape.NONE,
                creates ? ColumnChanges.NONE : columns.changes().and(bare ? columns.recodings() : ColumnChanges.NONE),
                keys.primaryKey(),
                keys.foreignKeys(),
                keys.dropsForeignKey(),
                ImmutableList.copyOf(Iterables.concat(labels, keys.labels())),
                options.engine(),
                options.mergeMembers(table),
                columns.sequences(table),
                clauses.stream()
                        .anyMatch(clause -> clause.has("WITH", "SYSTEM", "VERSIONING")
                                || clause.has("ADD", "SYSTEM", "VERSIONING")),
                columns.counter(),
                columns.unrepeatableDefault(),
                creates ? null : harmOfSecondRun(keys, options));
    }

    private static @Nullable String harmOfSecondRun(KeyClauses keys, TableOptions options) {
        if (options.has("COALESCE", "PARTITION") || options.has("ADD", "PARTITION", "PARTITIONS")) {
            return "change the number of partitions again";
        }
        return keys.addsUnnamed() ? "add a copy of an unnamed index or constraint" : null;
    }
}
