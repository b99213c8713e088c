package io.drainer.model.statement;

import static java.util.Objects.requireNonNullElse;

import io.drainer.checkpoint.TableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a logged statement is, and the objects that it names. Tokens say where it can be edited. */
public sealed interface Ddl {
    /** For each table that the statement renames, the name that it ends with and the name that it began with. */
    default Map<TableName, TableName> renames() {
        if (this instanceof ChangeTable change && change.newName() != null) {
            return Map.of(change.newName().value(), change.table().value());
        }
        return this instanceof Rename rename ? rename.origins(UnaryOperator.identity()) : Map.of();
    }

    /** The objects that the statement creates, changes, renames or drops, under every name that they have in it. */
    default List<Name> changed() {
        if (this instanceof CreateTable create) {
            return List.of(create.table());
        } else if (this instanceof ChangeTable change) {
            return Stream.of(change.table(), change.newName(), change.partner())
                    .filter(Objects::nonNull)
                    .toList();
        } else if (this instanceof Rename rename) {
            return rename.moves().stream()
                    .flatMap(move -> Stream.of(move.from(), move.to()))
                    .toList();
        } else if (this instanceof Drop drop) {
            return drop.names();
        }
        return this instanceof Define define
                ? Stream.of(define.name(), define.newName())
                        .filter(Objects::nonNull)
                        .toList()
                : List.of();
    }

    /** What running the statement twice could do, as a clause. Most fail or change nothing the second time. */
    default Optional<String> harmOfSecondRun() {
        // Any rename counts, since several of them make a swap.
        if (this instanceof Rename
                || (this instanceof ChangeTable change
                        && (change.newName() != null || change.partner() != null || change.reusesColumnName()))) {
            return Optional.of("put rows under the wrong name");
        }
        return this instanceof ChangeTable change
                ? Optional.ofNullable(change.clauses().harmOfSecondRun())
                : Optional.empty();
    }

    /** The first word of a statement. */
    enum Verb {
        CREATE,
        ALTER,
        DROP
    }

    /** The objects of a database. Each prints as its SQL keywords. */
    enum ObjectType {
        TABLE,
        VIEW,
        SEQUENCE,
        PROCEDURE,
        FUNCTION,
        LIBRARY,
        PACKAGE,
        PACKAGE_BODY,
        EVENT;

        /** By its words, as a catalog gives them. */
        public static ObjectType named(String words) {
            return valueOf(words.replace(' ', '_'));
        }

        @Override
        public String toString() {
            return name().replace('_', ' ');
        }

        public boolean isPackage() {
            return this == PACKAGE || this == PACKAGE_BODY;
        }

        /** Whether its name is in the name space of tables, which filters and claims are about. */
        public boolean isTableLike() {
            return this == TABLE || this == VIEW || this == SEQUENCE;
        }
    }

    /**
     * CREATE, ALTER or DROP DATABASE.
     *
     * @param spelling empty where ALTER DATABASE means the default database
     * @param conditional has IF EXISTS or IF NOT EXISTS
     * @param readOnly the value of a READ ONLY option, or empty
     */
    record Database(
            Verb verb,
            String name,
            List<Token> spelling,
            boolean conditional,
            @Nullable String characterSet,
            @Nullable String collation,
            List<Token> readOnly)
            implements Ddl {}

    /** A statement that creates or changes one table. */
    sealed interface OfTable extends Ddl {
        Name table();

        TableClauses clauses();

        /** The tables that the foreign keys which it adds refer to. */
        default List<Name> parents() {
            return clauses().foreignKeys().stream()
                    .map(TableClauses.Reference::parent)
                    .toList();
        }
    }

    /**
     * CREATE TABLE, without a query.
     *
     * @param columnsEnd where a table option can be added; null with LIKE
     * @param startTransaction the option that marks the first half of a CREATE TABLE ... SELECT, or empty
     */
    record CreateTable(
            Token keyword,
            boolean conditional,
            Name table,
            @Nullable Name like,

            @Nullable Token columnsEnd,
            boolean statesCharacterSet,
            List<Token> startTransaction,
            TableClauses clauses)
            implements OfTable {
        /** Where a character set can be added; null unless the table takes its database's. */
        public @Nullable Token inheritsAfter() {
            return statesCharacterSet ? null : columnsEnd;
        }
    }

    /**
     * A statement that changes one existing table.
     *
     * @param partner the plain table of an EXCHANGE PARTITION; or, in MariaDB's CONVERT, the table that a dropped partition
     *     becomes, or that an added one was
     * @param reusesColumnName gives a column the name that another had, so data may move under an unchanged definition
     */
    record ChangeTable(
            Change change,
            Name table,
            @Nullable Name newName,
            @Nullable Name partner,

            boolean reusesColumnName,
            TableClauses clauses)
            implements OfTable {}

    /** The changes that have to be told apart. */
    enum Change {
        ALTER,
        TRUNCATE,
        CREATE_INDEX,
        DROP_INDEX,
        ADD_PARTITION,
        DROP_PARTITION,
        TRUNCATE_PARTITION,
        /** REORGANIZE of LIST partitions, which deletes the rows that no new partition lists. */
        REORGANIZE_LISTS,
        /** DISCARD or IMPORT TABLESPACE. */
        REPLACE_FILES
    }

    /**
     * RENAME TABLE. Its moves happen in order.
     *
     * @param conditional has IF EXISTS, and so passes over the moves of tables that are missing
     */
    record Rename(List<Move> moves, boolean conditional) implements Ddl {
        /**
         * Whether the names of the tables may fail to show that it has run. A swap leaves no trace, and several moves may
         * hide one if some are passed over, or if a crash can come between them.
         */
        public boolean mayLeaveNoTrace(UnaryOperator<TableName> foldCase, boolean crashSafe) {
            Map<TableName, TableName> origins = origins(foldCase);
            return origins.keySet().equals(Set.copyOf(origins.values()))
                    || (moves.size() > 1 && (conditional || !crashSafe));
        }

        /** For each table that moves, the name that it ends with and the name that it began with. */
        public Map<TableName, TableName> origins(UnaryOperator<TableName> foldCase) {
            Map<TableName, TableName> origins = new LinkedHashMap<>();
            for (Move move : moves) {
                TableName from = foldCase.apply(move.from().value());
                origins.put(foldCase.apply(move.to().value()), requireNonNullElse(origins.remove(from), from));
            }
            return origins;
        }
    }

    record Move(Name from, Name to) {}

    record Drop(ObjectType type, Token keyword, boolean conditional, List<Name> names) implements Ddl {}

    /**
     * CREATE or ALTER of an object other than a table.
     *
     * @param newName of an event that it renames
     * @param definer the whole DEFINER clause, or empty
     * @param security the word after SQL SECURITY; null for objects that have none
     * @param status ENABLE or DISABLE; null except for events
     * @param bodyStart the offset from which other objects may be mentioned
     */
    record Define(
            Verb verb,
            ObjectType type,
            Name name,
            @Nullable Name newName,
            List<Token> definer,
            @Nullable Option security,
            @Nullable Option status,
            int bodyStart)
            implements Ddl {}

    /**
     * A one-word option that a statement may leave out.
     *
     * @param value empty if it is left out
     * @param token the word, or else the token that the option would follow
     */
    record Option(String value, Token token) {}

    record CreateTrigger(Name name, Name table) implements Ddl {}

    /**
     * A statement that writes rows.
     *
     * @param table null unless it plainly writes to just one
     */
    record Write(@Nullable TableName table) implements Ddl {}

    /**
     * A statement that changes nothing that is replicated.
     *
     * @param kind its first words. The rest may hold a password.
     */
    record Irrelevant(String kind) implements Ddl {}

    record Unknown() implements Ddl {}
}
