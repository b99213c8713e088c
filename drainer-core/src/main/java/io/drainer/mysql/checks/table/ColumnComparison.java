package io.drainer.mysql.checks.table;

import static java.util.Objects.requireNonNull;

import io.drainer.model.Column;
import io.drainer.model.ColumnType;
import io.drainer.model.error.DrainerException;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.ColumnForm;
import io.drainer.model.table.Shape;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.TableKind;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.sink.rows.ColumnMatcher;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Whether a downstream table takes the rows of an upstream table as that is defined now, by the sink's own rules. */
record ColumnComparison(Sides sides) {
    /** What would stop the node, as a clause that names the table. */
    Optional<String> obstacle(TableDefinition upstream, TableDefinition downstream) {
        return otherKind(upstream, downstream)
                .map(what ->
                        "the downstream table %s does not fit the upstream's: %s".formatted(downstream.name(), what))
                .or(() -> misfit(upstream, downstream));
    }

    /** A row event does not tell a sequence from a table, a UUID from a BINARY(16), or MariaDB's JSON from any other text. */
    private Optional<String> otherKind(TableDefinition upstream, TableDefinition downstream) {
        if ((upstream.kind() == TableKind.SEQUENCE) != (downstream.kind() == TableKind.SEQUENCE)) {
            return Optional.of("only one of the two is a sequence");
        }
        Map<String, ColumnDefinition> targets = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        downstream.columns().forEach(column -> targets.put(column.name(), column));
        for (ColumnDefinition source : upstream.columns()) {
            ColumnDefinition target = targets.get(source.name());
            if (target != null && isOtherKind(source, target)) {
                return Optional.of("its column %s is %s, and the upstream's is %s"
                        .formatted(target.name(), target.declaration(), source.declaration()));
            }
        }
        return Optional.empty();
    }

    private static boolean isOtherKind(ColumnDefinition source, ColumnDefinition target) {
        if (source.form().isPrintedBinary() || target.form().isPrintedBinary()) {
            return source.form() != target.form();
        }
        return target.type() == ColumnType.JSON
                && source.type() == ColumnType.BLOB
                && source.form() != ColumnForm.JSON_TEXT;
    }

    private Optional<String> misfit(TableDefinition upstream, TableDefinition downstream) {
        // TiDB may have a character set that we cannot recode.
        if (upstream.columns().equals(downstream.columns())
                && upstream.kind() == downstream.kind()
                && Shape.hashColumns(upstream).equals(Shape.hashColumns(downstream))
                && sides.downstream().has(Trait.CONVERTS_LATIN1)) {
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
        Stream<Column> hashes = Shape.hashColumns(upstream).stream()
                .map(name -> new Column(sides.logsNames() ? name : null, ColumnType.BIGINT, true, 0, 0, 0));
        List<Column> logged = Stream.concat(
                        upstream.columns().stream()
                                .map(column -> sides.logsBareRows()
                                        ? Column.bare(requireNonNull(column.type()), column.size(), column.scale())
                                        : column.asLogged(sides.logsNames(), charsets)),
                        hashes)
                .toList();
        try {
            // Text that is not JSON has been refused by its definition.
            new ColumnMatcher(
                            downstream,
                            charsets,
                            sides.downstream().session().flavour(),
                            sides.partialColumns(),
                            text -> true)
                    .requireFit(logged);
            return Optional.empty();
        } catch (DrainerException e) {
            return Optional.of(e.problem());
        }
    }
}
