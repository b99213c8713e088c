package io.drainer.mysql.sink.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.RawConnection;
import io.drainer.mysql.server.SqlFailures;
import io.drainer.mysql.server.SqlText;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How the upstream spells one node's tables and databases, kept in a downstream that ignores letter case. An account that may
 * not use the table goes without: every spelling is then unknown.
 */
record SpellingRows(RawConnection connection, NodeId node, UnaryOperator<TableName> foldCase) {
    private static final Logger LOG = LoggerFactory.getLogger(SpellingRows.class);
    private static final String TABLE = "tidb_binlog.drainer_spellings";

    Optional<TableName> of(TableName name) throws SQLException {
        try {
            return connection
                    .list(
                            about(name, "SELECT schema_name, table_name FROM %s WHERE node_id = ? AND folded = ?"),
                            row -> new TableName(
                                    new String(row.getBytes(1), UTF_8), new String(row.getBytes(2), UTF_8)))
                    .stream()
                    .findFirst();
        } catch (SQLException e) {
            if (DownstreamCatalog.isMissing(e) || SqlFailures.isDenied(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    void update(Collection<TableName> gone, Collection<TableName> spelt) throws SQLException {
        try {
            try {
                write(gone, spelt);
            } catch (SQLException e) {
                if (!DownstreamCatalog.isMissing(e)) {
                    throw e;
                }
                connection.execute("CREATE DATABASE IF NOT EXISTS tidb_binlog");
                connection.execute(
                        "CREATE TABLE IF NOT EXISTS " + TABLE + " (node_id VARBINARY(128), folded VARBINARY(520),"
                                + " schema_name VARBINARY(256) NOT NULL, table_name VARBINARY(256) NOT NULL,"
                                + " PRIMARY KEY (node_id, folded)) ENGINE=InnoDB");
                write(gone, spelt);
            }
        } catch (SQLException e) {
            // The statement itself has run, and a fault would tell the applier that it has not.
            if (SqlFailures.isOutage(e)) {
                throw new OutageException("the downstream failed after running DDL: " + SqlFailures.describe(e), e);
            }
            LOG.debug("Could not note the spelling of {}", spelt, e);
        }
    }

    private void write(Collection<TableName> gone, Collection<TableName> spelt) throws SQLException {
        for (TableName name : gone) {
            connection.execute(about(name, "DELETE FROM %s WHERE node_id = ? AND folded = ?"));
        }
        for (TableName name : spelt) {
            connection.execute(about(name, "REPLACE INTO %s VALUES (?, ?, ")
                    .append(DownstreamCatalog.bind("?, ?)", name.schema(), name.table())));
        }
    }

    private SqlText about(TableName name, String template) {
        return DownstreamCatalog.bind(template.formatted(TABLE), node.value(), SqlText.quote(foldCase.apply(name)));
    }
}
