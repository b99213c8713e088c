package io.drainer.mysql.adapt;

import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Note;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.Cursor;
import io.drainer.mysql.ddl.SessionCollations;
import io.drainer.mysql.ddl.TableClause;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Which collation a column of the statement's table has: its own, or else its table's, or else its database's. */
record ColumnCollations(Draft draft) {
    /**
     * @param name of a collation, or of a character set for its default or binary collation, which every server has
     * @param upstreams whether the upstream has named it, where otherwise it was found downstream
     */
    record Choice(String name, boolean upstreams) {
        String characterSet() {
            return StandIns.characterSetOf(name);
        }
    }

    /** For one of the statement's clauses. A server applies the options first, wherever they stand. */
    Choice of(TableClause clause) {
        return clause.kind() == TableClause.Kind.OPTIONS || converts()
                ? ofTable()
                : stated(clause, true, this::ofTable);
    }

    /** What a column that is there has before the statement. */
    Choice before(ColumnSpec existing) {
        return stated(existing.clause(), false, this::ofExistingTable);
    }

    /** What it has afterwards, if no clause redefines it. */
    Choice after(ColumnSpec existing) {
        return converts() ? ofTable() : before(existing);
    }

    private boolean converts() {
        return Words.last(draft.clauses()).has("CONVERT", "TO");
    }

    private Choice ofTable() {
        return stated(Words.last(draft.clauses()), true, this::ofExistingTable);
    }

    private Choice ofExistingTable() {
        return draft.table()
                .optionsClause()
                .map(options -> stated(options, false, this::ofDatabase))
                .orElseGet(this::ofDatabase);
    }

    private Choice ofDatabase() {
        String query = "SELECT default_collation_name FROM information_schema.schemata WHERE schema_name = ?";
        String database = Note.DEFAULTS_FROM
                .of(draft.sql())
                .orElse(((Ddl.OfTable) draft.ddl()).table().value().schema());
        return choice(Note.INHERITED_COLLATION.of(draft.sql()), true)
                .or(() -> choice(draft.downstream().findText(query, database), false))
                .or(() -> choice(SessionCollations.name(draft.sql(), "collation_server"), true))
                .orElse(new Choice("utf8mb4", true));
    }

    private static Optional<Choice> choice(Optional<String> name, boolean upstreams) {
        return name.map(each -> new Choice(StandIns.spelling(each), upstreams));
    }

    private Choice stated(TableClause clause, boolean upstreams, Supplier<Choice> inherited) {
        Optional<Token> own = characterSet(clause);
        Supplier<Choice> set = () -> own.map(name ->
                        name.is("DEFAULT") ? ofDatabase() : new Choice(StandIns.spelling(name.unquoted()), upstreams))
                .orElseGet(inherited);
        List<Token> collate = Words.option(clause.tokens(), "COLLATE");
        if (!collate.isEmpty() && !Words.last(collate).is("DEFAULT")) {
            String name = StandIns.spelling(Words.last(collate).unquoted());
            return new Choice(StandIns.isShort(name) ? set.get().characterSet() + "_" + name : name, upstreams);
        }
        return clause.column() != null && clause.has("BINARY")
                ? new Choice(set.get().characterSet(), upstreams)
                : set.get();
    }

    private static Optional<Token> characterSet(TableClause clause) {
        Cursor in = clause.words();
        while (!in.atEnd() && !in.acceptCharacterSet()) {
            in.term();
        }
        in.accept("=");
        return in.atEnd() ? Optional.empty() : Optional.of(in.next());
    }
}
