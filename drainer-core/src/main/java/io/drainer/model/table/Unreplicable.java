package io.drainer.model.table;

import java.util.Optional;

/** Why no node can replicate a table of MariaDB, whatever its downstream is. */
public enum Unreplicable {
    SYSTEM_VERSIONED(
            "is system-versioned, so its binlog mixes history with current rows, and logs a DELETE as an UPDATE",
            "ALTER TABLE ... DROP SYSTEM VERSIONING upstream, which drops its history"),
    OLD_TIME_FORMAT(
            "has a time column in the format of MariaDB 5.3, whose width the binlog does not give",
            "ALTER TABLE ... FORCE upstream, with mysql56_temporal_format = ON");

    /** A clause that follows the table's name. */
    public final String problem;

    public final String remedy;

    Unreplicable(String problem, String mending) {
        this.problem = problem;
        this.remedy = "run " + mending + "; or leave the table out with ignore-table";
    }

    public static Optional<Unreplicable> of(TableDefinition table) {
        if (table.kind() == TableKind.SYSTEM_VERSIONED) {
            return Optional.of(SYSTEM_VERSIONED);
        }
        return table.columns().stream().anyMatch(column -> column.form() == ColumnForm.OLD_TIME)
                ? Optional.of(OLD_TIME_FORMAT)
                : Optional.empty();
    }
}
