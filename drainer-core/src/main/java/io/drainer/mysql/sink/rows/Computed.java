package io.drainer.mysql.sink.rows;

import static io.drainer.mysql.sink.rows.TargetColumn.select;

import io.drainer.model.ColumnType;
import io.drainer.model.Row;
import io.drainer.model.table.Engine;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.server.catalog.Expressions;
import io.drainer.mysql.sink.plan.WriteStep;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/**
 * What the downstream computes by itself for a {@link Target}'s rows, and keeps.
 *
 * @param hasExpressions whether it computes anything, kept or not
 * @param divides see {@link Expressions#divides}
 * @param compared the stored generated columns that are compared with the logged values
 * @param dependent those of them that may depend on the writing session
 * @param sources the columns that those read
 * @param virtual the virtual columns that may, and that place the row in an index or a partition
 * @param indexes those whose entries may. The server finds an entry by computing it again, and under other settings leaves
 *     it behind, which corrupts the index.
 * @param inputs the columns whose change moves such an entry
 * @param readsSession whether what is kept may depend on the session, so that every row is a {@link ProvedWrite}
 */
record Computed(
        boolean hasExpressions,
        boolean divides,
        List<TargetColumn> compared,
        List<TargetColumn> dependent,
        List<TargetColumn> sources,
        List<TargetColumn> virtual,
        List<Expressions.Index> indexes,
        List<TargetColumn> inputs,
        boolean readsSession) {
    static Computed of(
            Expressions expressions, Collection<TargetColumn> bound, List<TargetColumn> identity, UsualSettings usual) {
        TableDefinition table = expressions.table();
        Set<String> names = expressions.sessionDependentColumns();
        List<Expressions.Index> indexes = expressions.sessionDependentIndexes();
        List<TargetColumn> stored = select(
                bound, column -> expressions.generated().containsKey(column.name()) && !column.definition.virtual());
        List<TargetColumn> dependent = select(stored, column -> names.contains(column.name()));
        List<TargetColumn> virtual = select(
                bound,
                column -> column.definition.virtual()
                        && names.contains(column.name())
                        && (expressions.partitioned() || isIn(indexes, column)));
        boolean placesRows = !indexes.isEmpty() || !virtual.isEmpty();
        List<TargetColumn> inputs = select(
                bound,
                column -> placesRows
                        && !column.definition.generated()
                        && (identity.contains(column) || isIn(indexes, column) || expressions.mentions(column.name())));
        // Without a key, reading a row back scans the table, so that takes a reason for doubt.
        boolean compares =
                !identity.isEmpty() || !dependent.isEmpty() || (expressions.divides() && !usual.dividesAsStock());
        List<TargetColumn> compared = compares ? stored : List.of();
        boolean printsInstants = table.storage() == Engine.CSV
                && table.columns().stream().anyMatch(column -> column.type() == ColumnType.TIMESTAMP);
        // A statement on many rows is no good where they cannot be found again, or a CHECK may stop it half way.
        boolean singly = (identity.isEmpty() && !compared.isEmpty()) || expressions.checked();
        boolean readsSession = !dependent.isEmpty() || placesRows || printsInstants || singly;
        return new Computed(
                !expressions.isEmpty(),
                expressions.divides(),
                compared,
                dependent,
                select(
                        bound,
                        source ->
                                dependent.stream().anyMatch(column -> expressions.reads(column.name(), source.name()))),
                virtual,
                indexes,
                inputs,
                readsSession);
    }

    private static boolean isIn(List<Expressions.Index> indexes, TargetColumn column) {
        return indexes.stream()
                .flatMap(index -> index.parts().stream())
                .anyMatch(part -> column.name().equals(part.column()));
    }

    /** Whether a row can collide with another only because of our settings. */
    boolean hasUniqueIndex() {
        return indexes.stream().anyMatch(Expressions.Index::unique);
    }

    /**
     * Whether an update's image lacks computed values that the update may have changed. MySQL leaves out only those that stay
     * as they are, and MariaDB 11.8 leaves out all.
     */
    boolean isUntoldBy(Row before, Row after) {
        return dependent.stream().noneMatch(column -> after.has(column.place))
                && sources.stream().anyMatch(column -> WriteStep.isChanged(column.place, before, after));
    }

    /** Whether an update makes the server compute the row's place in an index or a partition again. */
    boolean isMovedBy(Row before, Row after) {
        return inputs.stream().anyMatch(column -> WriteStep.isChanged(column.place, before, after));
    }
}
