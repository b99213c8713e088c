package io.drainer.mysql.checks.table;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.drainer.model.Column;
import io.drainer.model.ColumnType;
import io.drainer.model.error.DrainerException;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.sink.rows.ColumnMatcher;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Whether a downstream table takes the rows of an upstream table as that is defined now. */
final class ColumnComparison {
    private static final int BINARY_COLLATION = 63;
    private static final ImmutableSet<ColumnType> STRINGS =
            Sets.immutableEnumSet(ColumnType.CHAR, ColumnType.VARCHAR, ColumnType.BLOB);

    private final Supplier<Map<Integer, String>> charsets;
    private final boolean byName;
    private final boolean partialColumns;

    /** Compares as the sink will match. */
    ColumnComparison(Sides sides) {
        this.charsets = Suppliers.memoize(() -> sides.downstream().catalog().charsets());
        this.byName = sides.logsNames();
        this.partialColumns = sides.partialColumns();
    }

    /** What would stop the node, as a clause that names the table. */
    Optional<String> obstacle(TableDefinition upstream, TableDefinition downstream) {
        if (upstream.columns().equals(downstream.columns())) {
            return Optional.empty();
        }
        return upstream.columns().stream()
                .filter(column -> column.charset() != null && !charsets.get().containsValue(column.charset()))
                .findFirst()
                .map(column -> "the downstream lacks the character set %s, which %s has in %s"
                        .formatted(column.charset(), upstream.name(), column.name()))
                .or(() -> refusedByTheSink(upstream, downstream));
    }

    private Optional<String> refusedByTheSink(TableDefinition upstream, TableDefinition downstream) {
        if (upstream.columns().stream().anyMatch(column -> column.type() == null)) {
            return Optional.empty();
        }
        try {
            ColumnMatcher.requireFit(
                    upstream.columns().stream().map(this::asLogged).toList(),
                    downstream,
                    charsets.get(),
                    partialColumns);
            return Optional.empty();
        } catch (DrainerException e) {
            return Optional.of(e.problem());
        }
    }

    private Column asLogged(ColumnDefinition column) {
        ColumnType type = requireNonNull(column.type());
        int collation = charsets.get().entrySet().stream()
                .filter(known -> known.getValue().equals(column.charset()))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(STRINGS.contains(type) ? BINARY_COLLATION : 0);
        return new Column(
                byName ? column.name() : null, type, column.unsigned(), column.size(), column.scale(), collation);
    }
}
