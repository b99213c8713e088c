package io.drainer.mysql.adapt;

import io.drainer.model.statement.Token;
import io.drainer.mysql.adapt.ColumnCollations.Choice;
import io.drainer.mysql.ddl.KeyDefinition;
import io.drainer.mysql.ddl.KeyDefinition.Sort;
import io.drainer.mysql.ddl.TableClause;
import io.drainer.mysql.ddl.TableClause.Kind;
import io.drainer.mysql.server.Trait;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The text columns of a table whose collation decides what becomes of a row: those of a unique key, which may refuse it, of a
 * foreign key, which may delete it, and of the partitioning, which may drop it.
 */
final class ComparedText {
    private final Draft draft;
    private final ColumnCollations collations;
    /** By the names that they have before the statement. */
    private final Set<String> comparedBefore;
    /** By the names that they have afterwards. */
    private final Set<String> comparedByStatement;

    private final Map<String, Choice> changed = new LinkedHashMap<>();

    private ComparedText(Draft draft) {
        this.draft = draft;
        this.collations = new ColumnCollations(draft);
        this.comparedBefore = among(draft.table().keys(), draft.table().options());
        this.comparedByStatement = among(
                Indexes.added(draft).stream().map(KeyDefinition::of).toList(),
                Words.last(draft.clauses()).tokens());
    }

    /** Those that the statement makes such columns, or gives another collation, by their names in lower case. */
    static Map<String, Choice> changedBy(Draft draft) {
        ComparedText text = new ComparedText(draft);
        draft.table().columns().forEach(text::noteExisting);
        draft.columns().forEach(text::noteDefined);
        return text.changed;
    }

    /** The names, in lower case, of all columns that these keys and the partitioning in these options compare. */
    static Set<String> among(List<KeyDefinition> keys, List<Token> options) {
        Set<String> names = new HashSet<>();
        keys.stream()
                .filter(key -> CheckConstraints.isUnique(key) || key.sort() == Sort.FOREIGN)
                .forEach(key -> names.addAll(key.columns()));
        if (!Words.find(options, "PARTITION", "BY").isEmpty()) {
            options.stream()
                    .dropWhile(word -> !word.is("PARTITION"))
                    .filter(Token::isName)
                    .forEach(word -> names.add(Words.fold(word.unquoted())));
        }
        return names;
    }

    private void noteExisting(ColumnSpec column) {
        Optional<TableClause> change = draft.clauses().stream()
                .filter(clause -> column.name().equalsIgnoreCase(clause.formerly()))
                .findAny();
        if (column.isText() && change.map(TableClause::kind).orElse(Kind.RENAME_COLUMN) == Kind.RENAME_COLUMN) {
            note(change.map(TableClause::column).orElse(column.name()), column, collations.after(column));
        }
    }

    private void noteDefined(ColumnSpec column) {
        if (!column.isText()) {
            return;
        }
        if (column.isPrimaryKey()
                || column.has("UNIQUE")
                || (column.has("REFERENCES") && draft.writer().has(Trait.INLINE_REFERENCES))) {
            comparedByStatement.add(Words.fold(column.name()));
        }
        ColumnSpec old = Optional.ofNullable(column.clause().formerly())
                .flatMap(draft.table()::column)
                .orElse(null);
        Choice choice = collations.of(column.clause());
        // An earlier step may have repeated the downstream's own definition, with a stand-in that nobody chose.
        if (old != null
                && old.isText()
                && choice.name().equals(collations.before(old).name())) {
            choice = collations.before(old);
        }
        note(column.name(), old, choice);
    }

    private void note(String name, @Nullable ColumnSpec old, Choice choice) {
        boolean isNew = comparedByStatement.contains(Words.fold(name));
        if (old != null && comparedBefore.contains(Words.fold(old.name()))) {
            isNew = !old.isText() || !choice.equals(collations.before(old));
        }
        if (isNew) {
            changed.put(Words.fold(name), choice);
        }
    }
}
