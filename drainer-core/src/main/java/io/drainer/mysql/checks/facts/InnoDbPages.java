package io.drainer.mysql.checks.facts;

import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Ints;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.TableDefinition;
import java.util.Set;

/** What fits into InnoDB's pages. Sizes are rounded down, so that no table is refused which the server would take. */
public record InnoDbPages(int size) {
    private static final int RECORD_HEADER = 18;
    /** A longer value of variable length can be kept on another page. */
    private static final int LONGEST_INLINE_VALUE = 40;

    public static InnoDbPages of(CheckedServer server) {
        return new InnoDbPages(requireNonNullElse(Ints.tryParse(server.variable("innodb_page_size")), 16384));
    }

    /** A page must hold two rows. */
    public int maxRowBytes() {
        return size / 2 - 66;
    }

    public int maxKeyBytes() {
        return Math.min(3072, size * 3 / 16);
    }

    /** How much of a full row must lie in its own page. */
    static int leastRowBytes(TableDefinition table) {
        return RECORD_HEADER
                + table.columns().stream()
                        .filter(column -> !column.generated())
                        .mapToInt(InnoDbPages::leastBytes)
                        .sum();
    }

    private static int leastBytes(ColumnDefinition column) {
        int size = Ints.saturatedCast(column.size());
        int varying = Math.min(size, LONGEST_INLINE_VALUE) + 1;
        return column.type() == null
                ? 0
                : switch (column.type()) {
                    case TINYINT, YEAR, ENUM, SET -> 1;
                    case SMALLINT -> 2;
                    case MEDIUMINT, DATE, TIME -> 3;
                    case INT, FLOAT, TIMESTAMP -> 4;
                    case DATETIME -> 5;
                    case BIGINT, DOUBLE -> 8;
                    case DECIMAL -> size * 4 / 9;
                    case BIT -> size / 8;
                    case CHAR ->
                        column.charset() == null || Set.of("latin1", "ascii").contains(column.charset())
                                ? size
                                : varying;
                    case VARCHAR, BLOB -> varying;
                    case JSON, GEOMETRY -> LONGEST_INLINE_VALUE;
                };
    }
}
