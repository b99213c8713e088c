package io.drainer.mysql.sink.rows;

import static io.drainer.mysql.sink.rows.TargetColumn.select;
import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.TableName;
import io.drainer.model.ColumnType;
import io.drainer.model.Row;
import io.drainer.model.TableLayout;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.table.Engine;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.TableKind;
import io.drainer.model.table.UniqueKey;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.Expressions;
import io.drainer.mysql.sink.plan.TableKeys;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A stream's table, bound to the downstream table that it is written to. */
final class Target {
    final TableName name;
    final String quotedName;
    /** The columns that take values: all that are bound but the generated ones. */
    final List<TargetColumn> writable;
    /** The columns that have a {@link Conversion}. */
    final List<TargetColumn> converting;

    /** Empty for a keyless table. */
    final List<TargetColumn> identity;

    final List<TargetColumn> nulledByCascade;
    final CascadeFlaws cascadeFlaws;
    final Computed computed;

    /** False if the key has an ENUM or a SET. An IN list can compare those by their text, and so take 1 for '1'. */
    final boolean hasListableKey;

    final KeyIndex index;

    /** Null until {@link PageReads}, on any thread, has needed them. */
    volatile @Nullable List<IndexLookup> lookups;

    final TableKeys keys;
    final Engine engine;
    final boolean transactional;
    final boolean isSequence;
    final WriterSettings settings;

    /** To follow the verb of a statement that finds a row. */
    final String hint;

    /** What stands for that hint where the server cannot take it. See {@link #appendSearch}. */
    private final boolean hidesKeys;

    Target(
            TableLayout layout,
            TableDefinition definition,
            NavigableMap<Integer, TargetColumn> bound,
            ForeignKeyGraph foreignKeys,
            CascadeFlaws cascadeFlaws,
            Expressions expressions,
            UsualSettings usual) {
        this.engine = definition.storage();
        this.transactional = definition.transactional();
        this.name = layout.name();
        this.converting = select(bound.values(), column -> column.conversion != null);
        this.isSequence = definition.kind() == TableKind.SEQUENCE;
        this.quotedName = SqlText.quote(name);
        this.writable = select(bound.values(), column -> !column.definition.generated());
        UniqueKey found = definition
                .identity()
                .filter(key -> bound.keySet().containsAll(key.columns()) && engine != Engine.MERGE)
                .orElse(null);
        this.identity = found == null
                ? List.of()
                : found.columns().stream().map(bound::get).toList();
        this.hasListableKey = identity.stream()
                .map(column -> column.definition.type())
                .noneMatch(type -> type == ColumnType.ENUM || type == ColumnType.SET);
        this.index = KeyIndex.of(quotedName, definition, found, usual.dialect);
        this.computed = Computed.of(expressions, bound.values(), identity, usual);
        this.keys = new TableKeys(
                found == null ? null : key(found, bound, true),
                definition.uniqueKeys().stream()
                        .filter(key -> !key.equals(found))
                        .map(key -> key(key, bound, false))
                        .toList(),
                bound.values().stream()
                        .filter(column -> column.definition.autoIncrement())
                        .mapToInt(column -> column.place)
                        .findFirst(),
                computed.compared().stream().map(column -> column.place).toList(),
                foreignKeys.linksOf(definition.name(), bound.values()));
        this.nulledByCascade = foreignKeys.nulledByCascade(definition.name(), bound.values());
        this.cascadeFlaws = cascadeFlaws;
        this.settings = new WriterSettings(usual, computed.readsSession());
        String avoiding = engine == Engine.MERGE ? avoidingUniqueKeys(definition) : "";
        this.hidesKeys = !avoiding.isEmpty() && !KeyIndex.takesHint(usual.dialect, avoiding);
        this.hint = avoiding.isEmpty() || hidesKeys ? "" : " /*+ NO_INDEX(" + avoiding + ") */";
    }

    /** A MERGE table's keys are unique within each member only, yet a lookup by one of them stops at the first row. */
    private static String avoidingUniqueKeys(TableDefinition table) {
        String keys = table.uniqueKeys().stream()
                .filter(UniqueKey::visible)
                .map(key -> SqlText.quote(key.name()))
                .collect(joining(","));
        return keys.isEmpty() ? "" : SqlText.quote(table.name().table()) + " " + keys;
    }

    private static TableKeys.Key key(UniqueKey key, Map<Integer, TargetColumn> bound, boolean isIdentity) {
        List<TargetColumn> columns =
                key.columns().stream().map(bound::get).filter(Objects::nonNull).toList();
        // A partial image may change what a generated column depends on without holding the column itself.
        boolean computed = key.functional()
                || columns.size() < key.columns().size()
                || (!isIdentity && columns.stream().anyMatch(column -> column.definition.generated()));
        boolean exact = !key.prefixed() && columns.stream().allMatch(column -> column.conditions.comparesExactly());
        return new TableKeys.Key(
                columns.stream().map(column -> column.place).toList(),
                computed
                        ? TableKeys.Comparison.OPAQUE
                        : exact ? TableKeys.Comparison.EXACT : TableKeys.Comparison.LOOSE);
    }

    /** Appends a condition so that it finds all rows that it holds for. No index is used for the argument of a function. */
    @CanIgnoreReturnValue
    SqlText appendSearch(SqlText sql, Runnable condition) {
        sql.append(hidesKeys ? "IF(" : "");
        condition.run();
        return sql.append(hidesKeys ? ",1,0)" : "");
    }

    /** The same fault, saying which column's value it is about. */
    DrainerException about(TargetColumn column, DrainerException fault) {
        return new DrainerException(
                fault.code(),
                "in the column %s of %s, %s".formatted(column.name(), name, fault.problem()),
                fault.remedy(),
                fault);
    }

    /** What stands between the verb of an insert and its rows. */
    String into(List<TargetColumn> columns) {
        return " INTO " + quotedName + names(columns) + "VALUES";
    }

    static String names(List<TargetColumn> columns) {
        return columns.stream().map(column -> column.quotedName).collect(joining(",", "(", ")"));
    }

    /** Whether the row can be found by its key. A partial image may hold another key than the downstream's first. */
    boolean hasIdentity(Row row) {
        return !identity.isEmpty() && holdsAll(row, identity);
    }

    static boolean holdsAll(Row row, List<TargetColumn> columns) {
        for (TargetColumn column : columns) {
            if (!row.has(column.place)) {
                return false;
            }
        }
        return true;
    }

    /** Whether a statement on many rows can find this one. */
    boolean findsInBulk(Row row) {
        for (TargetColumn column : identity) {
            if (column.conditions.defeatsComparison(row.get(column.place))) {
                return false;
            }
        }
        return hasIdentity(row);
    }

    /** Whether the image holds every value that is written, and none as a patch. */
    boolean isWhole(Row row) {
        for (TargetColumn column : writable) {
            if (!row.has(column.place) || row.get(column.place) instanceof Value.JsonPatch) {
                return false;
            }
        }
        return true;
    }

    /** The row's key, or else its first values, for a message. */
    String describe(Row row) {
        return (hasIdentity(row) ? identity : writable)
                .stream()
                        .filter(column -> row.has(column.place))
                        .limit(16)
                        .map(column -> column.name() + "=" + column.describe(row.get(column.place)))
                        .collect(joining(", ", "(", ")"));
    }
}
