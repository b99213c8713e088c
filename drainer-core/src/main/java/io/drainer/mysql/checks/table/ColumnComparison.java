package io.drainer.mysql.checks.table;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.drainer.model.Column;
import io.drainer.model.ColumnType;
import io.drainer.model.error.DrainerException;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.sink.rows.ColumnMatcher;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Whether a downstream table takes the rows of an upstream table as that is defined now, by the sink's own rules. */
record ColumnComparison(Sides sides) {
    private static final int BINARY_COLLATION = 63;
    private static final ImmutableSet<ColumnType> STRINGS =
            Sets.immutableEnumSet(ColumnType.CHAR, ColumnType.VARCHAR, ColumnType.BLOB);

    /** What would stop the node, as a clause that names the table. */
    Optional<String> obstacle(TableDefinition upstream, TableDefinition downstream) {
        if (upstream.columns().equals(downstream.columns())) {
            return Optional.empty();
        }
        Map<Integer, String> charsets = sides.downstream().catalog().charsets();
        for (ColumnDefinition column : upstream.columns()) {
            if (column.charset() != null && !charsets.containsValue(column.charset())) {
                return Optional.of("the downstream lacks the character set %s, which %s has in %s"
                        .formatted(column.charset(), upstream.name(), column.name()));
            }
        }
        if (upstream.columns().stream().anyMatch(column -> column.type() == null)) {
            return Optional.empty();
        }
        List<Column> logged = upstream.columns().stream()
                .map(column -> asLogged(column, charsets))
                .toList();
        try {
            ColumnMatcher.requireFit(logged, downstream, charsets, sides.partialColumns());
            return Optional.empty();
        } catch (DrainerException e) {
            return Optional.of(e.problem());
        }
    }

    private Column asLogged(ColumnDefinition column, Map<Integer, String> charsets) {
        ColumnType type = requireNonNull(column.type());
        int collation = charsets.entrySet().stream()
                .filter(known -> known.getValue().equals(column.charset()))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(STRINGS.contains(type) ? BINARY_COLLATION : 0);
        String name = sides.logsNames() ? column.name() : null;
        return new Column(name, type, column.unsigned(), column.size(), column.scale(), collation);
    }
}
